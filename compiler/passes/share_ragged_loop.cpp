#include "passes/share_ragged_loop.h"

#include "ir/words.h"
#include "passes/copier.h"

#include <algorithm>
#include <bit>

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
            b_.forRange(from, to, b_.i32(1), [&](Value place) { runIteration(place); });
            b_.emit({.op = Op::Barrier});
        });
    }

    /// All of a member's loads start before it stores any. Only a short group goes round again.
    void fill(Value first, Value count) {
        const Value member = b_.emitValue({.op = Op::Member}, Scalar::I32);
        const Value members = b_.emitValue({.op = Op::MemberCount}, Scalar::I32);
        const Value last = b_.sub(count, b_.i32(1));
        b_.forRange(b_.i32(0), count, b_.mul(members, b_.i32(valuesOfMember_)), [&](Value start) {
            std::vector<std::pair<Value, Values>> computed;
            Value place = b_.add(start, member);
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

    /// The loads that the shared values replace are left as dead code.
    void runIteration(Value place) {
        const auto replace = [&](const Instruction& each,
                                 const Values& operands) -> std::optional<Values> {
            if (std::ranges::find_first_of(each.results, ragged_.shared) == each.results.end())
                return std::nullopt;
            Values results =
                b_.emit(copier_.translated(each, operands), copier_.resultTypesOf(each));
            for (size_t index = 0; index < arrays_.size(); ++index)
                for (size_t field = 0; field < results.size(); ++field)
                    if (each.results[field] == ragged_.shared[index])
                        results[field] = b_.get(arrays_[index], place);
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
    std::vector<int> arrays_; ///< One for each shared value.
};

} // namespace

Function shareRaggedLoop(const Function& body, const analysis::RaggedLoop& loop, int words) {
    return LoopSharer(body, loop, words).run();
}

} // namespace brook::passes
