#include "passes/slide_loops.h"

#include "analysis/counted_loads.h"
#include "analysis/divergence.h"
#include "passes/copier.h"

#include <algorithm>
#include <ranges>

namespace brook::passes {
namespace {

using namespace ir;
using Counter = analysis::CountedLoads::Counter;

class LoopSlider {
public:
    explicit LoopSlider(const Function& source)
        : source_(source), divergence_(source), copier_(b_, source) {
        walk(source.body, [&](const Instruction& each) { noteLanes(each); });
    }

    Function run() {
        copy(source_.body);
        return b_.finish();
    }

private:
    void noteLanes(const Instruction& each) {
        const auto follows = [&](Value value) { return followingLanes_.contains(value); };
        const auto isShared = [&](Value value) { return !divergence_.varies(value); };
        const Values& x = each.operands;
        const bool shifts =
            each.op == Op::Add || each.op == Op::Sub || each.op == Op::Min || each.op == Op::Max;
        if (each.op == Op::Lane ||
            (shifts && std::ranges::any_of(x, follows) && std::ranges::any_of(x, isShared)))
            followingLanes_.insert(each.results[0]);
    }

    /// What the variable holds after these instructions, if their own last `set` of it tells.
    static Value lastValueOf(int variable, std::span<const Instruction> instructions) {
        for (const Instruction& each : std::views::reverse(instructions)) {
            if (each.op == Op::Set && each.target == variable) return each.operands[0];
            if (!each.blocks.empty()) break;
        }
        return {};
    }

    void copy(const Block& block) {
        const auto slid = [&](const Instruction& each, const Values&) -> std::optional<Values> {
            if (!counters_.contains(&each)) return std::nullopt;
            return Values{counters_.at(&each)};
        };
        for (const Instruction& each : block)
            if (each.op == Op::Loop)
                copyLoop(each, {block.data(), &each});
            else if (!each.blocks.empty())
                copier_.copyControl(each, [&](const Block& inner) { copy(inner); });
            else
                copier_.copy({&each, 1}, slid);
    }

    void copyLoop(const Instruction& loop, std::span<const Instruction> before) {
        struct Sliding {
            Counter counter;
            Value start;
            int moved; ///< The variable that holds how far it has come.
        };
        std::vector<Sliding> all;
        for (const analysis::CountedLoads loads(source_, loop);
             const Counter& counter : loads.counters())
            if (const Value start = lastValueOf(counter.get->target, before);
                followingLanes_.contains(start) &&
                !divergence_.varies(counter.advance->operands[1]))
                all.push_back({counter, start, b_.variableWith("moved", b_.i32(0))});
        copier_.copyControl(loop, [&](const Block& body) {
            for (const auto& [counter, start, moved] : all) {
                const Value distance = b_.get(moved);
                b_.set(moved, b_.binary(counter.advance->op, distance,
                                        copier_.valueFor(counter.advance->operands[1])));
                counters_[counter.get] = b_.add(copier_.valueFor(start), distance);
            }
            copy(body);
        });
    }

    const Function& source_;
    analysis::Divergence divergence_;
    Builder b_;
    Copier copier_;
    /// The lane's number, shifted or clamped by what all lanes share.
    std::set<Value> followingLanes_;
    std::map<const Instruction*, Value> counters_; ///< What stands for each one's `get`.
};

} // namespace

Function slideLoops(const Function& entry) { return LoopSlider(entry).run(); }

} // namespace brook::passes
