// The built-in functions that do more than compute: atomics, and a group's collectives.
#pragma once

#include "ir/ir.h"

#include <array>

namespace brook::frontend {

struct JoiningFunction {
    std::string_view name;
    ir::Op op; ///< AtomicSet stands for every atomic instruction.
    ir::Join join;
};

inline constexpr std::array joiningFunctions{
    JoiningFunction{"atomicAdd", ir::Op::AtomicSet, ir::Join::Add},
    JoiningFunction{"atomicMin", ir::Op::AtomicSet, ir::Join::Min},
    JoiningFunction{"atomicMax", ir::Op::AtomicSet, ir::Join::Max},
    JoiningFunction{"atomicAnd", ir::Op::AtomicSet, ir::Join::And},
    JoiningFunction{"atomicOr", ir::Op::AtomicSet, ir::Join::Or},
    JoiningFunction{"atomicXor", ir::Op::AtomicSet, ir::Join::Xor},
    JoiningFunction{"atomicExchange", ir::Op::AtomicSet, ir::Join::Replace},
    JoiningFunction{"atomicExch", ir::Op::AtomicSet, ir::Join::Replace},
    JoiningFunction{"atomicCompareAndSwap", ir::Op::AtomicSet, ir::Join::ReplaceIfEqual},
    JoiningFunction{"atomicCAS", ir::Op::AtomicSet, ir::Join::ReplaceIfEqual},
    JoiningFunction{"groupSum", ir::Op::GroupTotal, ir::Join::Add},
    JoiningFunction{"groupProduct", ir::Op::GroupTotal, ir::Join::Mul},
    JoiningFunction{"groupMin", ir::Op::GroupTotal, ir::Join::Min},
    JoiningFunction{"groupMax", ir::Op::GroupTotal, ir::Join::Max},
    JoiningFunction{"groupPrefixSum", ir::Op::GroupPrefix, ir::Join::Add},
    JoiningFunction{"groupPrefixProduct", ir::Op::GroupPrefix, ir::Join::Mul},
    JoiningFunction{"groupPrefixMin", ir::Op::GroupPrefix, ir::Join::Min},
    JoiningFunction{"groupPrefixMax", ir::Op::GroupPrefix, ir::Join::Max},
    JoiningFunction{"groupShuffle", ir::Op::GroupShuffle, ir::Join::None},
};

} // namespace brook::frontend
