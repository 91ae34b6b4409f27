#pragma once

namespace llvm {
class Function;
}

namespace brook::cpu {

/// Kernels widen bytes and shorts to ints. Where every step on them is known to fit in 16 bits,
/// this computes in 16 bits, with twice the lanes to a register.
void narrowIntegers(llvm::Function& function);

} // namespace brook::cpu
