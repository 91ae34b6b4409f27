#include "analysis/ragged_loops.h"

#include "analysis/accumulators.h"
#include "analysis/divergence.h"
#include "analysis/invariants.h"

#include <algorithm>

namespace brook::analysis {
namespace {

using namespace ir;

class RaggedFinder {
public:
    explicit RaggedFinder(const Kernel& kernel)
        : function_(kernel.body), divergence_(function_, kernel.parameters),
          invariants_(function_, kernel.parameters), accumulators_(accumulatorsOf(kernel)) {}

    std::optional<RaggedLoop> match(const Instruction& loop) const {
        if (loop.op != Op::Loop || contains(loop.blocks[0], Op::Loop)) return std::nullopt;
        const CountedLoads loads(function_, loop);
        const Instruction* negation =
            loads.test() ? definedBy(loads.test()->operands[0], Op::Xor) : nullptr;
        if (!negation || !isOne(negation->operands[1]) || !loads.endsOnlyAtTest())
            return std::nullopt;
        const Instruction* test = definedBy(negation->operands[0], Op::Lt);
        if (!test || function_.typeOf(test->operands[0]) != Scalar::I32 ||
            loads.moves(test->operands[1]) || !divergence_.varies(test->operands[1]))
            return std::nullopt;
        for (const CountedLoads::Counter& counter : loads.counters()) {
            if (counter.get->results[0] != test->operands[0] || counter.advance->op != Op::Add ||
                !isOne(counter.advance->operands[1]))
                continue;
            const Values shared = sharedValuesOf(loads, test->operands[0]);
            constexpr size_t mostShared = 4;
            if (shared.empty() || shared.size() > mostShared) break;
            return RaggedLoop{loads,
                              counter,
                              test->operands[1],
                              shared,
                              isNextOffset(test->operands[1]),
                              ownValuesOf(loads, counter)};
        }
        return std::nullopt;
    }

    std::optional<RaggedLoop> findIn(const Block& block) const {
        for (const Instruction& each : block)
            if (auto found = match(each)) return found;
        for (const Instruction& each : block) {
            if (each.op == Op::Loop) continue;
            for (const Block& inner : each.blocks)
                if (auto found = findIn(inner)) {
                    found->enclosing.insert(found->enclosing.begin(), &each);
                    return found;
                }
        }
        return std::nullopt;
    }

private:
    const Instruction* definedBy(Value value, Op op) const {
        const Instruction* definition = invariants_.definitionOf(value);
        return definition && definition->op == op ? definition : nullptr;
    }

    bool isOne(Value value) const {
        const auto known = function_.constantOf(value);
        return known && known->bits == 1;
    }

    bool isNextOffset(Value end) const {
        const Instruction* gather = definedBy(end, Op::Gather);
        const Instruction* next = gather ? definedBy(gather->operands[0], Op::Add) : nullptr;
        return next && definedBy(next->operands[0], Op::Position) && isOne(next->operands[1]);
    }

    std::optional<Values> ownValuesOf(const CountedLoads& loads,
                                      const CountedLoads::Counter& counter) const {
        constexpr size_t mostValues = 16;
        bool isFree = true;
        std::set<Value> own;
        for (const Instruction& statement : loads.loop().blocks[0]) {
            if (&statement == loads.test()) continue;
            const std::span one(&statement, 1);
            walk(one, [&](const Instruction& each) {
                if (each.op == Op::AtomicScatter)
                    isFree &=
                        std::ranges::count(accumulators_, each.target, &Accumulator::parameter) > 0;
                else if (infoOf(each.op).target == TargetKind::Variable)
                    isFree &= each.target == counter.get->target;
                else if (infoOf(each.op).effect == Effect::Writes || each.op == Op::ReadBack)
                    isFree = false;
                for (const Value operand : each.operands)
                    if (const Instruction* definition = loads.definitionOf(operand);
                        divergence_.varies(operand) && definition != counter.get &&
                        (!definition || definition->operands.empty()))
                        own.insert(operand);
            });
        }
        if (!isFree || own.size() > mostValues) return std::nullopt;
        return Values(own.begin(), own.end());
    }

    Values sharedValuesOf(const CountedLoads& loads, Value counter) const {
        // What any position could compute from the counter, and what of that follows from a load.
        std::set<Value> common{counter};
        std::set<Value> loaded;
        const auto isCommon = [&](Value value) {
            return loads.definitionOf(value) ? common.contains(value) : !divergence_.varies(value);
        };
        const auto isLoaded = [&](Value value) { return loaded.contains(value); };
        std::set<Value> used;
        walk(loads.loop().blocks[0], [&](const Instruction& each) {
            const bool isOwn = !isArithmetic(each.op) && each.op != Op::Gather;
            if (isOwn || !std::ranges::all_of(each.operands, isCommon)) {
                std::ranges::copy_if(each.operands, std::inserter(used, used.end()), isLoaded);
                return;
            }
            common.insert(each.results.begin(), each.results.end());
            if (std::ranges::any_of(each.operands, isLoaded) ||
                (each.op == Op::Gather && loads.moves(each.results[0])))
                loaded.insert(each.results.begin(), each.results.end());
        });
        return {used.begin(), used.end()};
    }

    const Function& function_;
    Divergence divergence_;
    Invariants invariants_;
    std::vector<Accumulator> accumulators_;
};

} // namespace

std::optional<RaggedLoop> findRaggedLoop(const Kernel& kernel) {
    if (!contains(kernel.body.body, Op::Loop)) return std::nullopt;
    return RaggedFinder(kernel).findIn(kernel.body.body);
}

} // namespace brook::analysis
