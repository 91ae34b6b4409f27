#include "passes/load_ahead.h"

#include "analysis/divergence.h"
#include "passes/copier.h"

#include <algorithm>
#include <map>
#include <set>

namespace brook::passes {
namespace {

using namespace ir;

/// More iterations at once make wider loads, but take more registers.
constexpr int iterationsAhead = 8;

/// A load at `subscript` clamped to `last`, where the subscript grows by one in every iteration.
struct Walk {
    Value subscript;
    Value last;
};

/// Finds the walks of a loop that has no loop inside it.
class WalkFinder {
public:
    WalkFinder(const Function& function, const Block& loop) : function_(function) {
        walk(loop, [&](const Instruction& each) {
            if (each.op == Op::Set) ++setCounts_[each.target];
            for (const Value result : each.results) changing_.insert(result);
        });
        for (const Instruction& each : loop) note(each);
    }

    /// `load` must be at the loop's top level, so that it runs in every iteration.
    std::optional<Walk> walkOf(const Instruction& load,
                               const analysis::Divergence& divergence) const {
        const Instruction* least = definitionOf(load.operands[1], Op::Min);
        const Instruction* most = least ? definitionOf(least->operands[0], Op::Max) : nullptr;
        if (!most || !isConstant(most->operands[1], 0)) return std::nullopt;
        const Walk found{most->operands[0], least->operands[1]};
        const Instruction* counter = counterOf(found.subscript);
        if (!counter || changing_.contains(load.operands[0]) || changing_.contains(found.last))
            return std::nullopt;
        // Otherwise the lanes may well be neighbours, which one load serves.
        const bool isGather =
            divergence.varies(load.operands[0]) || divergence.variableVaries(counter->target);
        return isGather ? std::optional(found) : std::nullopt;
    }

private:
    bool isConstant(Value value, int64_t wanted) const {
        return function_.constantOf(value) == Constant::fromInteger(Scalar::I32, wanted);
    }

    const Instruction* definitionOf(Value value, Op op) const {
        const auto found = definitions_.find(value);
        return found != definitions_.end() && found->second->op == op ? found->second : nullptr;
    }

    void note(const Instruction& each) {
        const auto changes = [&](Value value) { return changing_.contains(value); };
        const bool isSteady = each.op == Op::Get
                                  ? each.operands.empty() && !setCounts_.contains(each.target)
                                  : infoOf(each.op).effect == Effect::Pure &&
                                        std::ranges::none_of(each.operands, changes);
        for (const Value result : each.results) {
            definitions_[result] = &each;
            if (isSteady) changing_.erase(result);
        }
        if (each.op != Op::Set || each.operands.size() != 1 || setCounts_[each.target] != 1) return;
        const Instruction* next = definitionOf(each.operands[0], Op::Add);
        const Instruction* old = next ? definitionOf(next->operands[0], Op::Get) : nullptr;
        if (old && old->target == each.target && isConstant(next->operands[1], 1))
            counters_.insert(each.target);
    }

    /// The `get` of the counter, if the value is that plus something that the loop does not change.
    const Instruction* counterOf(Value value) const {
        if (const Instruction* get = definitionOf(value, Op::Get))
            return counters_.contains(get->target) ? get : nullptr;
        const Instruction* sum = definitionOf(value, Op::Add);
        for (size_t side = 0; sum && side < 2; ++side)
            if (!changing_.contains(sum->operands[side])) return counterOf(sum->operands[1 - side]);
        return nullptr;
    }

    const Function& function_;
    std::map<int, int> setCounts_;
    std::set<Value> changing_;
    std::map<Value, const Instruction*> definitions_; ///< At the top level.
    std::set<int> counters_;
};

class AheadLoader {
public:
    AheadLoader(const Function& source, const std::vector<bool>& isBufferReadOnly)
        : source_(source), isBufferReadOnly_(isBufferReadOnly), divergence_(source_),
          copier_(b_, source_) {}

    Function run() {
        copier_.copyAroundInnermostLoops(source_.body,
                                         [&](const Instruction& loop) { copyInnermost(loop); });
        return b_.finish();
    }

private:
    bool isCandidate(const Instruction& each) const {
        return each.op == Op::Load && each.clamped && isBufferReadOnly_[each.target] &&
               each.results.size() == 1 &&
               each.stride == static_cast<int>(sizeOf(source_.typeOf(each.results[0])));
    }

    void copyInnermost(const Instruction& loop) {
        constexpr size_t mostWalks = 4;
        const WalkFinder finder(source_, loop.blocks[0]);
        std::map<const Instruction*, std::pair<Walk, int>> walks;
        for (const Instruction& each : loop.blocks[0]) {
            const auto found = isCandidate(each) ? finder.walkOf(each, divergence_) : std::nullopt;
            if (!found || walks.size() == mostWalks) continue;
            const int ahead =
                b_.addVariable({"ahead", source_.typeOf(each.results[0]), iterationsAhead});
            b_.clear(ahead);
            walks[&each] = {*found, ahead};
        }
        if (walks.empty()) return copier_.copy({&loop, 1});

        const int nextPlace = b_.variableWith("place", b_.i32(0));
        copier_.copyControl(loop, [&](const Block& body) {
            const Value place = b_.get(nextPlace);
            b_.set(nextPlace, b_.bitAnd(b_.add(place, b_.i32(1)), b_.i32(iterationsAhead - 1)));
            copier_.copy(
                body,
                [&](const Instruction& each, const Values& operands) -> std::optional<Values> {
                    if (!walks.contains(&each)) return std::nullopt;
                    const auto& [found, ahead] = walks.at(&each);
                    b_.ifThen(b_.eq(place, b_.i32(0)),
                              [&] { refill(ahead, copier_.translated(each, operands), found); });
                    return Values{b_.get(ahead, place)};
                });
        });
    }

    void refill(int ahead, Instruction load, const Walk& found) {
        const Scalar type = b_.function().variables[ahead].type;
        const Value first = copier_.valueFor(found.subscript);
        const Value last = copier_.valueFor(found.last);
        const Value lastStart = b_.sub(last, b_.i32(iterationsAhead - 1));
        b_.ifThen(b_.le(b_.i32(0), lastStart), [&] {
            load.operands[1] = b_.clamp(first, b_.i32(0), lastStart);
            const Values values = b_.emit(load, std::vector(iterationsAhead, type));
            for (int iteration = 0; iteration < iterationsAhead; ++iteration)
                b_.set(ahead, b_.i32(iteration), values[iteration]);
        });
        b_.ifThen(b_.bitOr(b_.lt(first, b_.i32(0)), b_.lt(lastStart, first)), [&] {
            b_.forRange(b_.i32(0), b_.i32(iterationsAhead), b_.i32(1), [&](Value iteration) {
                load.operands[1] = b_.clamp(b_.add(first, iteration), b_.i32(0), last);
                b_.set(ahead, iteration, b_.emitValue(load, type));
            });
        });
    }

    const Function& source_;
    const std::vector<bool>& isBufferReadOnly_;
    analysis::Divergence divergence_;
    Builder b_;
    Copier copier_;
};

} // namespace

Function loadAhead(const Function& entry, const std::vector<bool>& isBufferReadOnly) {
    return AheadLoader(entry, isBufferReadOnly).run();
}

} // namespace brook::passes
