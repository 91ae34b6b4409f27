#include "analysis/divergence.h"

#include <algorithm>

namespace brook::analysis {

using namespace ir;

Divergence::Divergence(const Function& function, std::span<const Parameter> parameters,
                       bool hasOneLane)
    : function_(function), parameters_(parameters), liveness_(function),
      varyingValues_(function.values.size()), varyingVariables_(function.variables.size()),
      divergentLabels_(function.labelCount) {
    if (hasOneLane) return;
    do {
        changed_ = false;
        scan(function.body);
    } while (changed_);
}

void Divergence::mark(std::vector<bool>& flags, int index) {
    changed_ |= !flags[index];
    flags[index] = true;
}

bool Divergence::variesByItself(const Instruction& instruction) const {
    switch (instruction.op) {
    case Op::Get: return variableVaries(instruction.target);
    case Op::Read: return parameters_[instruction.target].isElementwise();
    case Op::Lane:
    case Op::Member:
    case Op::InGroup:
    case Op::GroupPrefix:
    case Op::GroupShuffle:
    case Op::WarpShuffle:
    case Op::Position:
    case Op::IndexOf:
    case Op::ReadBack: return true;
    default: return isAtomic(instruction.op);
    }
}

void Divergence::scan(const Block& block) {
    for (const Instruction& instruction : block) {
        const Op op = instruction.op;
        if (isCollective(op))
            hasDivergentBarrier_ |= std::ranges::any_of(enclosing_, &Enclosing::diverges);
        const bool operandsVary =
            std::ranges::any_of(instruction.operands, [&](Value value) { return varies(value); });
        if (op == Op::Leave) {
            scanLeave(instruction);
        } else if (!instruction.blocks.empty()) {
            scanControl(instruction);
        } else if (op == Op::Set || op == Op::Clear) {
            scanStore(instruction, operandsVary);
        } else if ((operandsVary && op != Op::GroupTotal) || variesByItself(instruction)) {
            for (const Value result : instruction.results) mark(varyingValues_, result.id);
        }
    }
}

void Divergence::scanControl(const Instruction& control) {
    const bool isIf = control.op == Op::If;
    const bool diverges = isIf ? varies(control.operands[0]) : labelDiverges(control.target);
    for (size_t index = 0; index < control.blocks.size(); ++index) {
        const VariableSet* awaited = &liveness_.after(control);
        if (isIf && index == 0) awaited = &liveness_.atElse(control);
        if (!diverges || (index == 1 && endsInLeave(control.blocks[0]))) awaited = nullptr;
        enclosing_.push_back({&control, diverges, awaited});
        scan(control.blocks[index]);
        enclosing_.pop_back();
    }
}

void Divergence::scanLeave(const Instruction& leave) {
    const auto label =
        std::find_if(enclosing_.rbegin(), enclosing_.rend(), [&](const Enclosing& around) {
            return around.control->op != Op::If && around.control->target == leave.target;
        });
    if (std::none_of(enclosing_.rbegin(), label,
                     [](const Enclosing& around) { return around.diverges; }))
        return;
    divergentLeaves_.insert(&leave);
    mark(divergentLabels_, leave.target);
    for (auto passed = enclosing_.rbegin(); passed != label; ++passed)
        losingLanes_.insert(passed->control);
}

void Divergence::scanStore(const Instruction& store, bool operandsVary) {
    if (function_.variables[store.target].storage != Storage::Private) return;
    const bool isAwaited = std::ranges::any_of(enclosing_, [&](const Enclosing& around) {
        return around.awaited && around.awaited->contains(store.target);
    });
    if (isAwaited) blends_.insert(&store);
    if (isAwaited || operandsVary) mark(varyingVariables_, store.target);
}

} // namespace brook::analysis
