#include "passes/share_ragged_loop.h"

#include "ir/words.h"
#include "passes/copier.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace brook::passes {
namespace {

using namespace ir;

class LoopSharer {
public:
    LoopSharer(const Function& source, const analysis::RaggedLoop& ragged, size_t words)
        : source_(source), ragged_(ragged), copier_(b_, source) {
        size_t wordsOfValue = 0;
        for (const Value value : ragged.shared) wordsOfValue += wordsIn(source.typeOf(value));
        valuesOfMember_ =
            static_cast<int>(std::bit_floor(std::max<size_t>(words / wordsOfValue, 1)));
        for (const Value value : ragged.shared)
            arrays_.push_back(
                b_.addVariable({"stretch", source.typeOf(value), length(), Storage::Shared}));
    }

    Function run() {
        for (const Instruction& each : source_.body) {
            b_.setLocation(each.location);
            if (&each == &ragged_.loads.loop())
                emitRounds();
            else
                copier_.copy({&each, 1});
        }
        return b_.finish();
    }

private:
    int length() const { return valuesOfMember_ * raggedGroupSize; }
    Value member() { return b_.emitValue({.op = Op::Member}, Scalar::I32); }
    Value asUnsigned(Value value) { return b_.convert(value, Scalar::U32); }

    /// `to - from`, which is not negative, but no more than `most`.
    Value distance(Value from, Value to, Value most) {
        return b_.convert(b_.min(asUnsigned(b_.sub(to, from)), asUnsigned(most)), Scalar::I32);
    }

    Value overGroup(Join join, Value value) {
        return b_.emitValue({.op = Op::GroupTotal, .join = join, .operands = {value}}, Scalar::I32);
    }

    void copySlice(const Values& wanted) {
        for (const Instruction* each : ragged_.loads.sliceOf(wanted)) copier_.copy({each, 1});
    }

    void emitRounds() {
        copySlice({ragged_.end});
        const Value end = copier_.valueFor(ragged_.end);
        const int counter = copier_.variableFor(ragged_.counter.get->target);
        if (ragged_.ownValues) publishOwnValues(*ragged_.ownValues);
        b_.loop([&](int done) {
            const Value next = b_.get(counter);
            const Value hasMore = b_.lt(next, end);
            const Value none = b_.i32(INT32_MAX);
            const Value first = overGroup(Join::Min, b_.select(hasMore, next, none));
            b_.leaveIf(b_.eq(first, none), done);
            const Value whole = b_.i32(length());
            const Value from = distance(first, next, whole);
            const Value to = b_.select(b_.bitAnd(hasMore, b_.lt(from, whole)),
                                       distance(first, end, whole), b_.i32(0));
            fill(first, overGroup(Join::Max, to));
            b_.emit({.op = Op::Barrier});
            const Value rest = ragged_.ownValues ? helpLongest(first, from, to) : from;
            b_.forRange(rest, to, b_.i32(1), [&](Value place) { runIteration(place, {}); });
            b_.emit({.op = Op::Barrier});
        });
    }

    /// All of a member's loads start before it stores any. Only a short group goes round again.
    void fill(Value first, Value count) {
        const Value members = b_.emitValue({.op = Op::MemberCount}, Scalar::I32);
        const Value last = b_.sub(count, b_.i32(1));
        b_.forRange(b_.i32(0), count, b_.mul(members, b_.i32(valuesOfMember_)), [&](Value start) {
            std::vector<std::pair<Value, Values>> computed;
            Value place = b_.add(start, member());
            for (int index = 0; index < valuesOfMember_; ++index) {
                copier_.define(*ragged_.counter.get, {b_.add(first, b_.min(place, last))});
                copySlice(ragged_.shared);
                Values& values = computed.emplace_back(place, Values{}).second;
                for (const Value value : ragged_.shared) values.push_back(copier_.valueFor(value));
                place = b_.add(place, members);
            }
            for (const auto& [at, values] : computed)
                b_.ifThen(b_.le(at, last), [&, &at = at, &values = values] {
                    for (size_t index = 0; index < arrays_.size(); ++index)
                        b_.set(arrays_[index], at, values[index]);
                });
        });
    }

    void publishOwnValues(const Values& own) {
        copySlice(own);
        for (const Value value : own) {
            const int array =
                b_.addVariable({"own", source_.typeOf(value), raggedGroupSize, Storage::Shared});
            b_.set(array, member(), copier_.valueFor(value));
            ownArrays_[value] = array;
        }
    }

    /// All members take a share of the stretch's longest range, if that is long. Gives where this
    /// member's own iterations start after that.
    Value helpLongest(Value first, Value from, Value to) {
        constexpr int shortestShared = 8;
        const int bits = std::bit_width(static_cast<unsigned>(length()));
        const auto packed = [&](Value high, Value low) {
            return b_.bitOr(b_.shl(high, bits), low);
        };
        const auto lowOf = [&](Value both) { return b_.bitAnd(both, b_.i32((1 << bits) - 1)); };
        const Value own = b_.max(b_.sub(to, from), b_.i32(0));
        const Value longest = overGroup(Join::Max, packed(packed(own, from), member()));
        const Value owner = lowOf(longest);
        const Value start = lowOf(b_.shr(longest, bits));
        const Value count = b_.shr(longest, 2 * bits);
        const Value isLong = b_.le(b_.i32(shortestShared), count);

        const int counter = copier_.variableFor(ragged_.counter.get->target);
        const Value next = b_.get(counter);
        std::map<Value, Value> borrowed;
        for (const auto& [value, array] : ownArrays_) borrowed[value] = b_.get(array, owner);
        const auto defineAll = [&] {
            for (auto& [value, other] : borrowed) {
                const Value old = copier_.valueFor(value);
                copier_.define(value, std::exchange(other, old));
            }
        };
        const std::map<Value, Value> ofOwner = borrowed;
        defineAll();
        b_.forRange(b_.add(start, member()), b_.select(isLong, b_.add(start, count), b_.i32(0)),
                    b_.emitValue({.op = Op::MemberCount}, Scalar::I32), [&](Value place) {
                        b_.set(counter, b_.add(first, place));
                        runIteration(place, ofOwner);
                    });
        defineAll();
        const Value isDone = b_.bitAnd(isLong, b_.eq(owner, member()));
        b_.set(counter, b_.select(isDone, b_.add(first, to), next));
        return b_.select(isDone, to, from);
    }

    /// The loads that the shared values replace are left as dead code. So is what `given` replaces.
    void runIteration(Value place, const std::map<Value, Value>& given) {
        const auto replace = [&](const Instruction& each,
                                 const Values& operands) -> std::optional<Values> {
            Values results =
                b_.emit(copier_.translated(each, operands), copier_.resultTypesOf(each));
            for (size_t field = 0; field < results.size(); ++field) {
                const Value result = each.results[field];
                if (given.contains(result)) results[field] = given.at(result);
                for (size_t index = 0; index < arrays_.size(); ++index)
                    if (result == ragged_.shared[index])
                        results[field] = b_.get(arrays_[index], place);
            }
            return results;
        };
        for (const Instruction& each : ragged_.loads.loop().blocks[0])
            if (&each != ragged_.loads.test()) copier_.copy({&each, 1}, replace);
    }

    const Function& source_;
    const analysis::RaggedLoop& ragged_;
    Builder b_;
    Copier copier_;
    int valuesOfMember_ = 1;
    std::vector<int> arrays_;        ///< One for each shared value.
    std::map<Value, int> ownArrays_; ///< Each member's `ownValues`.
};

} // namespace

Function shareRaggedLoop(const Function& body, const analysis::RaggedLoop& loop, int words) {
    return LoopSharer(body, loop, words).run();
}

} // namespace brook::passes
