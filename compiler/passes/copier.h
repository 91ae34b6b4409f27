// The bookkeeping of copying a function: which value, variable and label became which.
#pragma once

#include "ir/builder.h"

#include <span>

namespace brook::passes {

/// Sees each instruction that has no blocks, with its operands already translated. Gives the values
/// that stand for its results, or nothing to have it copied.
using Replace = std::function<std::optional<ir::Values>(const ir::Instruction& instruction,
                                                        const ir::Values& operands)>;

class Copier {
public:
    Copier(ir::Builder& builder, const ir::Function& source);

    void copy(std::span<const ir::Instruction> instructions, const Replace& replace = {});
    /// Copies all but the loops that hold no other loop, and calls `copyLoop` for each of those.
    void copyAroundInnermostLoops(const ir::Block& block,
                                  const std::function<void(const ir::Instruction&)>& copyLoop);

    ir::Value valueFor(ir::Value original);
    ir::Values operandsOf(const ir::Instruction& original);
    std::vector<ir::Scalar> resultTypesOf(const ir::Instruction& original) const;
    void define(const ir::Instruction& original, const ir::Values& results);
    void define(ir::Value original, ir::Value copy) { values_[original.id] = copy; }
    /// The copy's variable for this one. It is made on first use, so that unused variables
    /// disappear.
    int variableFor(int original);

    /// The instruction, which has no blocks, as it would stand in the copy.
    ir::Instruction translated(const ir::Instruction& original, ir::Values operands);
    /// Copies an if, scope, loop or leave, calling `copyBlock` for what is nested in it.
    void copyControl(const ir::Instruction& original,
                     const std::function<void(const ir::Block&)>& copyBlock);

private:
    ir::Builder& builder_;
    const ir::Function& source_;
    ir::Values values_;
    std::vector<int> variables_;
    std::vector<int> labels_;
};

} // namespace brook::passes
