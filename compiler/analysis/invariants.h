// The values of a kernel that follow from its constants and extents alone, and that the host can
// compute to the same bits before a launch.
#pragma once

#include "ir/ir.h"

#include <span>

namespace brook::analysis {

/// Refers to the function's instructions by address.
class Invariants {
public:
    Invariants(const ir::Function& function, std::span<const ir::Parameter> parameters);

    bool contains(ir::Value value) const { return sizes_[value.id] > 0; }
    /// The instruction that defines a value, invariant or not. Null for a constant.
    const ir::Instruction* definitionOf(ir::Value value) const { return definitions_[value.id]; }
    /// The value's index among the results of that instruction.
    size_t fieldOf(ir::Value value) const;

private:
    int sizeOf(const ir::Instruction& instruction) const;

    std::vector<const ir::Instruction*> definitions_;
    std::vector<int> sizes_; ///< Of each invariant's expression, as a tree.
};

} // namespace brook::analysis
