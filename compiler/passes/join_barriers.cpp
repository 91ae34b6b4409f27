#include "passes/join_barriers.h"

#include "analysis/divergence.h"
#include "analysis/phases.h"
#include "ir/fold.h"
#include "passes/copier.h"

#include <algorithm>

namespace brook::passes {
namespace {

using namespace ir;

class LockStep {
public:
    explicit LockStep(const Function& source)
        : source_(source), phases_(source, false), copier_(b_, source),
          waitCount_(source.labelCount) {}

    Function run() {
        awaited_ = b_.variableWith("awaited", running());
        flatten(source_.body);
        return b_.finish();
    }

private:
    // A member is running, or waits for the end of a label, or for a point with a higher number.
    Value running() { return b_.i32(-1); }
    Value isRunning() { return b_.eq(b_.get(awaited_), running()); }
    void waitIf(Value condition, Value point) {
        b_.set(awaited_, b_.select(condition, point, b_.get(awaited_)));
    }
    void resume(Value point) { waitIf(b_.eq(b_.get(awaited_), point), running()); }

    int carrierOf(Value value) {
        const auto [entry, isNew] = carriers_.try_emplace(value);
        if (isNew) entry->second = b_.addVariable({"carried", source_.typeOf(value)});
        return entry->second;
    }

    void flatten(const Block& block) {
        phases_.visit(
            block, [&](analysis::Phase phase) { runPhase(phase); },
            [&](const Instruction& joint) { runJoint(joint); });
    }

    void copy(analysis::Phase instructions, int phaseEnd) {
        for (const Instruction& instruction : instructions) {
            b_.setLocation(instruction.location);
            if (instruction.op == Op::Leave && phases_.isJointLabel(instruction.target)) {
                b_.set(awaited_, b_.i32(instruction.target));
                b_.leave(phaseEnd);
            } else if (infoOf(instruction.op).effect == Effect::Control) {
                copier_.copyControl(instruction,
                                    [&](const Block& nested) { copy(nested, phaseEnd); });
            } else {
                copier_.copy({&instruction, 1});
            }
        }
    }

    void runPhase(analysis::Phase phase) {
        for (const Value value : phases_.carriedOutOf(phase)) b_.clear(carrierOf(value));
        b_.ifThen(isRunning(), [&] {
            b_.scope([&](int end) {
                for (const Value value : phases_.carriedInto(phase))
                    copier_.define(value, b_.get(carrierOf(value)));
                copy(phase, end);
                for (const Value value : phases_.carriedOutOf(phase))
                    b_.set(carrierOf(value), copier_.valueFor(value));
            });
        });
    }

    Value isAnyRunning() {
        const int vote = b_.addVariable({"vote", Scalar::Bool, 1, Storage::Shared});
        b_.emit({.op = Op::Barrier});
        b_.set(vote, b_.i32(0), b_.boolean(false));
        b_.emit({.op = Op::Barrier});
        b_.ifThen(isRunning(), [&] { b_.set(vote, b_.i32(0), b_.boolean(true)); });
        b_.emit({.op = Op::Barrier});
        return b_.get(vote, b_.i32(0));
    }

    Value operandOfJoint(Value given) {
        return phases_.isCarried(given) ? b_.get(carrierOf(given)) : copier_.valueFor(given);
    }

    /// An idle member contributes the operator's identity.
    void runCollective(const Instruction& collective) {
        const std::vector<Scalar> types = copier_.resultTypesOf(collective);
        Values operands;
        for (const Value operand : collective.operands) operands.push_back(operandOfJoint(operand));
        const Op op = collective.join == Join::None ? Op::Add : opOf(collective.join);
        for (size_t index = 0; index < types.size(); ++index)
            operands[index] =
                b_.select(isRunning(), operands[index], b_.constant(identityOf(op, types[index])));
        const Values results = b_.emit(copier_.translated(collective, operands), types);
        for (size_t index = 0; index < types.size(); ++index)
            b_.set(carrierOf(collective.results[index]), results[index]);
    }

    void runIf(const Instruction& branch) {
        const Value condition = operandOfJoint(branch.operands[0]);
        const Value otherwise = b_.i32(waitCount_++);
        const Value end = b_.i32(waitCount_++);
        waitIf(b_.bitAnd(isRunning(), b_.bitNot(condition)), otherwise);
        flatten(branch.blocks[0]);
        waitIf(isRunning(), end);
        resume(otherwise);
        flatten(branch.blocks[1]);
        resume(end);
    }

    void runJoint(const Instruction& joint) {
        b_.setLocation(joint.location);
        if (isCollective(joint.op)) {
            runCollective(joint);
        } else if (joint.op == Op::If) {
            runIf(joint);
        } else {
            if (joint.op == Op::Scope)
                flatten(joint.blocks[0]);
            else
                b_.loop([&](int done) {
                    b_.leaveIf(b_.bitNot(isAnyRunning()), done);
                    flatten(joint.blocks[0]);
                });
            resume(b_.i32(joint.target));
        }
    }

    const Function& source_;
    analysis::Phases phases_;
    Builder b_;
    Copier copier_;
    std::map<Value, int> carriers_;
    int awaited_ = 0;
    int waitCount_;
};

void seal(Block& block, const analysis::Divergence& divergence) {
    std::vector<size_t> ends;
    for (size_t index = 0; index < block.size(); ++index) {
        Instruction& control = block[index];
        const auto holdsBarrier = [](const Block& nested) { return contains(nested, Op::Barrier); };
        if (std::ranges::none_of(control.blocks, holdsBarrier)) continue;
        if (!divergence.losesLanes(control)) ends.push_back(index + 1);
        for (Block& nested : control.blocks) seal(nested, divergence);
        if (control.op == Op::Loop && !endsInLeave(control.blocks[0]))
            control.blocks[0].push_back({.op = Op::Barrier});
    }
    for (auto end = ends.rbegin(); end != ends.rend(); ++end)
        block.insert(block.begin() + static_cast<ptrdiff_t>(*end), {.op = Op::Barrier});
}

} // namespace

void sealBarrierRegions(Function& entry) {
    if (contains(entry.body, Op::Barrier)) seal(entry.body, analysis::Divergence(entry));
}

Function joinBarriers(const Function& function, const std::vector<Parameter>& parameters) {
    return analysis::Divergence(function, parameters).hasDivergentBarrier()
               ? LockStep(function).run()
               : function;
}

} // namespace brook::passes
