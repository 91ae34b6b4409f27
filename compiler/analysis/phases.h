// A group's kernel is a skeleton, which all its members go through together, and phases, which are
// the stretches between. The skeleton is the barriers and the control around them.
#pragma once

#include "ir/ir.h"

#include <functional>
#include <span>
#include <unordered_set>

namespace brook::analysis {

using Phase = std::span<const ir::Instruction>;

/// Refers to the function's instructions by address.
class Phases {
public:
    /// If `leavesAreJoint`, all members leave the skeleton's scopes and loops together, and those
    /// leaves are part of it.
    Phases(const ir::Function& function, bool leavesAreJoint);

    /// Goes through one block of the skeleton.
    void visit(const ir::Block& block, const std::function<void(Phase)>& visitPhase,
               const std::function<void(const ir::Instruction&)>& visitJoint) const;

    bool isJointLabel(int label) const { return jointLabels_[label]; }
    /// Whether a value or a variable is used beyond one phase.
    bool isCarried(ir::Value value) const { return values_[value.id] == several; }
    bool isCarried(int variable) const { return variables_[variable] == several; }

    /// The carried values that the phase uses and does not define.
    ir::Values carriedInto(Phase phase) const;
    ir::Values carriedOutOf(Phase phase) const;

private:
    static constexpr int several = -1;

    bool markSkeleton(const ir::Block& block, bool leavesAreJoint);
    void noteUses(const ir::Block& block);
    void noteUses(const ir::Instruction& instruction);

    const ir::Function& function_;
    std::unordered_set<const ir::Instruction*> joint_;
    std::vector<bool> jointLabels_;
    // The number of the one phase that uses each, from 1.
    std::vector<int> values_;
    std::vector<int> variables_;
    int phaseCount_ = 0;
};

} // namespace brook::analysis
