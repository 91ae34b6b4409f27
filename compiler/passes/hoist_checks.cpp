#include "passes/hoist_checks.h"

#include "analysis/counted_loads.h"
#include "passes/copier.h"

#include <algorithm>

namespace brook::passes {
namespace {

using namespace ir;
using analysis::CountedLoads;

/// An int counter that steps towards a limit, at which the loop's test leaves.
struct Course {
    CountedLoads::Counter counter;
    Value limit;
    bool rises = true;
    bool reachesLimit = false;
};

std::optional<Course> courseOf(const CountedLoads& loop, const Function& function) {
    const Instruction* negation =
        loop.test() ? loop.definitionOf(loop.test()->operands[0]) : nullptr;
    if (!negation || negation->op != Op::Xor ||
        function.constantOf(negation->operands[1]) != Constant{Scalar::Bool, 1})
        return std::nullopt;
    const Instruction* test = loop.definitionOf(negation->operands[0]);
    if (!test || (test->op != Op::Lt && test->op != Op::Le) ||
        function.typeOf(test->operands[0]) != Scalar::I32)
        return std::nullopt;
    for (const CountedLoads::Counter& counter : loop.counters())
        for (const bool rises : {true, false})
            if (const Value limit = test->operands[rises ? 1 : 0];
                test->operands[rises ? 0 : 1] == counter.get->results[0] && !loop.moves(limit))
                return Course{counter, limit, rises, test->op == Op::Le};
    return std::nullopt;
}

/// Writes the test that all of one loop's subscripts are in range.
class RangeTest {
public:
    RangeTest(Builder& b, Copier& copier, const Function& source, const CountedLoads& loop,
              const Course& course)
        : b_(b), copier_(copier), source_(source), loop_(loop), course_(course) {}

    /// Whether the value moves with the counter in a way that its two ends bound.
    bool canBound(Value value, int depth = 0) const {
        constexpr int mostDepth = 6;
        if (value == counter()) return true;
        if (!loop_.moves(value) || source_.typeOf(value) != Scalar::I32 || depth > mostDepth)
            return false;
        const Instruction& definition = *loop_.definitionOf(value);
        const Values& x = definition.operands;
        const auto isKnown = [&](Value each) {
            return !loop_.moves(each) || canBound(each, depth + 1);
        };
        switch (definition.op) {
        case Op::Add:
        case Op::Sub: return isKnown(x[0]) && isKnown(x[1]);
        case Op::Mul:
            return !(loop_.moves(x[0]) && loop_.moves(x[1])) && std::ranges::all_of(x, isKnown);
        case Op::Div: return !loop_.moves(x[1]) && isKnown(x[0]);
        default: return false;
        }
    }

    void requireInside(const Instruction& access, int dimension) {
        const auto [low, high] = boundsOf(access.operands[dimension]);
        const Value extent = b_.emitValue(
            {.op = Op::Extent, .target = access.target, .index = dimension}, Scalar::I32);
        require(b_.le(b_.i64(0), low));
        require(b_.lt(high, wide(extent)));
        proven_[&access] |= Proven::notNegative(dimension) | Proven::belowExtent(dimension);
    }

    /// Takes a comparison such as `x + k < width` for the source's test of one of these subscripts,
    /// and requires that it passes. Gives false if it looks like no such test.
    bool decide(const Instruction& comparison, const std::set<Value>& subscripts) {
        const bool isOnLeft =
            subscripts.contains(comparison.operands[0]) && canBound(comparison.operands[0]);
        const Value subscript = comparison.operands[isOnLeft ? 0 : 1];
        const Value limit = comparison.operands[isOnLeft ? 1 : 0];
        // A test of the counter alone more likely splits the loop's range, as `k < row` does.
        if (!subscripts.contains(subscript) || subscript == counter() || !canBound(subscript) ||
            !loop_.isPredictable(limit) || loop_.moves(limit))
            return false;
        const auto known = source_.constantOf(limit);
        const bool isLowerLimit = known && known->asInteger() <= 1;
        const bool outcome = outcomes_[&comparison] = isOnLeft != isLowerLimit;
        const Bounds bounds = boundsOfOperand(subscript);
        const Value nearest = isLowerLimit ? bounds.low : bounds.high;
        const Value fixed = boundsOf(limit).low;
        const Value there = isOnLeft ? b_.binary(comparison.op, nearest, fixed)
                                     : b_.binary(comparison.op, fixed, nearest);
        require(b_.eq(there, b_.boolean(outcome)));
        return true;
    }

    Value holds() const { return holds_; }
    /// What a comparison gives in every iteration, if this test holds.
    std::optional<bool> outcomeOf(const Instruction& each) const {
        return outcomes_.contains(&each) ? std::optional(outcomes_.at(&each)) : std::nullopt;
    }
    /// The bits of `Proven` that an instruction after the loop's test gains, if this test holds.
    int provenOf(const Instruction& each) const {
        return proven_.contains(&each) ? proven_.at(&each) : 0;
    }

private:
    /// As i64, which do not wrap around. Both ends are included.
    struct Bounds {
        Value low;
        Value high;
    };

    Value counter() const { return course_.counter.get->results[0]; }
    Value wide(Value value) { return b_.convert(value, Scalar::I64); }
    void require(Value condition) { holds_ = b_.bitAnd(holds_, condition); }

    /// Computes a value that the loop does not change, ahead of the conditions around it.
    Value ahead(Value value) {
        for (const Instruction* each : loop_.sliceOf({&value, 1})) {
            Instruction unproven = *each;
            unproven.proven = 0;
            copier_.copy({&unproven, 1});
        }
        return wide(copier_.valueFor(value));
    }

    Bounds boundsOf(Value value) {
        if (const auto found = bounds_.find(value); found != bounds_.end()) return found->second;
        if (value == counter()) return bounds_[value] = boundsOfCounter();
        if (loop_.moves(value)) return bounds_[value] = boundsOf(*loop_.definitionOf(value));
        const Value fixed = ahead(value);
        return bounds_[value] = {fixed, fixed};
    }

    Bounds boundsOfCounter() {
        const Instruction& advance = *course_.counter.advance;
        const Value first = wide(b_.get(copier_.variableFor(course_.counter.get->target)));
        const Value amount = ahead(advance.operands[1]);
        const Value step = advance.op == Op::Add ? amount : b_.neg(amount);
        const int shortOfLimit = course_.reachesLimit ? 0 : course_.rises ? -1 : 1;
        const Value last = b_.add(ahead(course_.limit), b_.i64(shortOfLimit));
        const Value past = b_.add(last, step);
        require(course_.rises ? b_.le(b_.i64(0), step) : b_.le(step, b_.i64(0)));
        require(course_.rises ? b_.le(past, b_.i64(INT32_MAX)) : b_.le(b_.i64(INT32_MIN), past));
        proven_[&advance] = Proven::safeOperands;
        return course_.rises ? Bounds{first, last} : Bounds{last, first};
    }

    /// The test of a subscript's own range covers only the last step on the way to it.
    Bounds boundsOfOperand(Value value) {
        const Bounds bounds = boundsOf(value);
        if (loop_.moves(value) && value != counter()) {
            require(b_.le(b_.i64(INT32_MIN), bounds.low));
            require(b_.le(bounds.high, b_.i64(INT32_MAX)));
        }
        return bounds;
    }

    Bounds boundsOf(const Instruction& arithmetic) {
        proven_[&arithmetic] = Proven::safeOperands;
        Bounds left = boundsOfOperand(arithmetic.operands[0]);
        Bounds right = boundsOfOperand(arithmetic.operands[1]);
        if (arithmetic.op == Op::Add)
            return {b_.add(left.low, right.low), b_.add(left.high, right.high)};
        if (arithmetic.op == Op::Sub)
            return {b_.sub(left.low, right.high), b_.sub(left.high, right.low)};
        if (arithmetic.op == Op::Mul) {
            if (loop_.moves(arithmetic.operands[1])) std::swap(left, right);
            require(b_.le(b_.i64(0), right.low));
            return {b_.mul(left.low, right.low), b_.mul(left.high, right.low)};
        }
        require(b_.le(b_.i64(0), left.low));
        require(b_.lt(b_.i64(0), right.low));
        const auto quotientOf = [&](Value end) {
            const Value dividend = b_.convert(end, Scalar::U32);
            return wide(b_.div(dividend, b_.convert(right.low, Scalar::U32)));
        };
        return {quotientOf(left.low), quotientOf(left.high)};
    }

    Builder& b_;
    Copier& copier_;
    const Function& source_;
    const CountedLoads& loop_;
    const Course& course_;
    Value holds_ = b_.boolean(true);
    std::map<Value, Bounds> bounds_;
    std::map<const Instruction*, int> proven_;
    std::map<const Instruction*, bool> outcomes_;
};

class CheckHoister {
public:
    CheckHoister(const Function& source, std::span<const Parameter> parameters)
        : source_(source), parameters_(parameters), copier_(b_, source) {}

    /// Gives nothing if no loop gains.
    std::optional<Function> run() {
        copier_.copyAroundInnermostLoops(source_.body, [&](const Instruction& loop) {
            copyInnermost(CountedLoads(source_, loop));
        });
        return hasHoisted_ ? std::optional(b_.finish()) : std::nullopt;
    }

private:
    /// In so few iterations, the test would cost as much as the clamps. So it may in a search.
    bool isShort(const Course& course) const {
        constexpr int64_t fewestIterations = 8;
        const auto limit = source_.constantOf(course.limit);
        return limit && course.rises && limit->asInteger() < fewestIterations;
    }

    void copyInnermost(const CountedLoads& loop) {
        const std::span whole(&loop.loop(), 1);
        const std::optional<Course> course = courseOf(loop, source_);
        if (!course || isShort(*course) || !loop.endsOnlyAtTest()) return copier_.copy(whole);

        // Ahead of the loop's test, the counter may have passed its limit.
        const Block& body = loop.loop().blocks[0];
        const std::span tested(loop.test() + 1, body.data() + body.size());
        RangeTest test(b_, copier_, source_, loop, *course);
        bool gains = false;
        std::set<Value> subscripts;
        walk(tested, [&](const Instruction& each) {
            if (each.op != Op::Gather && !usesScatterArray(each.op)) return;
            for (int dimension = 0; dimension < parameters_[each.target].rank; ++dimension) {
                subscripts.insert(each.operands[dimension]);
                const int both = Proven::notNegative(dimension) | Proven::belowExtent(dimension);
                if ((each.proven & both) == both || !test.canBound(each.operands[dimension]))
                    continue;
                test.requireInside(each, dimension);
                gains = true;
            }
        });
        walk(tested, [&](const Instruction& each) {
            if (each.op == Op::Lt || each.op == Op::Le) gains |= test.decide(each, subscripts);
        });
        if (!gains) return copier_.copy(whole);
        hasHoisted_ = true;

        const auto marked = [&](const Instruction& each,
                                const Values& operands) -> std::optional<Values> {
            if (const auto outcome = test.outcomeOf(each)) return Values{b_.boolean(*outcome)};
            Instruction copy = copier_.translated(each, operands);
            copy.proven |= test.provenOf(each);
            return b_.emit(std::move(copy), copier_.resultTypesOf(each));
        };
        const auto unchecked = [&] {
            copier_.copyControl(loop.loop(), [&](const Block&) {
                copier_.copy({body.data(), tested.data()});
                copier_.copy(tested, marked);
            });
        };
        b_.ifThen(test.holds(), unchecked, [&] { copier_.copy(whole); });
    }

    const Function& source_;
    std::span<const Parameter> parameters_;
    Builder b_;
    Copier copier_;
    bool hasHoisted_ = false;
};

} // namespace

bool hoistChecks(Function& body, std::span<const Parameter> parameters) {
    std::optional<Function> hoisted = CheckHoister(body, parameters).run();
    if (hoisted) body = std::move(*hoisted);
    return hoisted.has_value();
}

} // namespace brook::passes
