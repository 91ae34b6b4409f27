// The instruction sets that brcc writes CPU code for. The runtime picks the last that it can run.
#pragma once

#include <array>
#include <string_view>

namespace brook::cpu {

struct Isa {
    std::string_view name; ///< As LLVM and GCC know it.
    int registerBits = 128;

    int lanesInRegister() const { return registerBits / 32; }
    bool hasMaskRegisters() const { return registerBits == 512; }
    /// Whether it has instructions for gathers, fused multiply-add and rounding.
    bool hasAvx2() const { return registerBits >= 256; }
};

inline constexpr std::array isas{
    Isa{"x86-64", 128},
    Isa{"x86-64-v3", 256},
    Isa{"x86-64-v4", 512},
};

} // namespace brook::cpu
