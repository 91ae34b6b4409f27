#include "analysis/phases.h"

#include <algorithm>
#include <set>

namespace brook::analysis {

using namespace ir;

Phases::Phases(const Function& function, bool leavesAreJoint)
    : function_(function), jointLabels_(function.labelCount), values_(function.values.size()),
      variables_(function.variables.size()) {
    // A leave of a skeleton's label is part of the skeleton too, and so are the loops that it jumps
    // out of. So this repeats until nothing is added.
    for (size_t known = SIZE_MAX; known != joint_.size();) {
        known = joint_.size();
        markSkeleton(function.body, leavesAreJoint);
    }
    noteUses(function.body);
}

bool Phases::markSkeleton(const Block& block, bool leavesAreJoint) {
    bool hasJoint = false;
    for (const Instruction& instruction : block) {
        const Op op = instruction.op;
        bool isJoint = isCollective(op) ||
                       (op == Op::Leave && leavesAreJoint && isJointLabel(instruction.target));
        for (const Block& nested : instruction.blocks)
            isJoint |= markSkeleton(nested, leavesAreJoint);
        if (!isJoint) continue;
        hasJoint = true;
        joint_.insert(&instruction);
        if (op == Op::Scope || op == Op::Loop) jointLabels_[instruction.target] = true;
    }
    return hasJoint;
}

void Phases::visit(const Block& block, const std::function<void(Phase)>& visitPhase,
                   const std::function<void(const Instruction&)>& visitJoint) const {
    for (auto next = block.begin(); next != block.end(); ++next) {
        const auto first = next;
        next = std::find_if(first, block.end(),
                            [&](const Instruction& each) { return joint_.contains(&each); });
        if (first != next) visitPhase({first, next});
        if (next == block.end()) return;
        visitJoint(*next);
    }
}

void Phases::noteUses(const Instruction& instruction) {
    const auto note = [&](int& phase) {
        phase = phase == 0 || phase == phaseCount_ ? phaseCount_ : several;
    };
    for (const Value result : instruction.results) note(values_[result.id]);
    for (const Value operand : instruction.operands)
        if (!function_.constantOf(operand)) note(values_[operand.id]);
    if (infoOf(instruction.op).target == TargetKind::Variable) note(variables_[instruction.target]);
}

void Phases::noteUses(const Block& block) {
    visit(
        block,
        [&](Phase phase) {
            ++phaseCount_;
            walk(phase, [&](const Instruction& instruction) { noteUses(instruction); });
        },
        [&](const Instruction& joint) {
            ++phaseCount_;
            noteUses(joint);
            for (const Block& nested : joint.blocks) noteUses(nested);
        });
}

Values Phases::carriedInto(Phase phase) const {
    std::set<Value> used;
    walk(phase, [&](const Instruction& instruction) {
        for (const Value operand : instruction.operands)
            if (isCarried(operand)) used.insert(operand);
    });
    for (const Value own : carriedOutOf(phase)) used.erase(own);
    return {used.begin(), used.end()};
}

Values Phases::carriedOutOf(Phase phase) const {
    Values carried;
    for (const Instruction& instruction : phase)
        for (const Value result : instruction.results)
            if (isCarried(result)) carried.push_back(result);
    return carried;
}

} // namespace brook::analysis
