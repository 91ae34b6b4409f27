#include "passes/group_functions.h"

#include "ir/fold.h"
#include "passes/inline.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace brook::passes {
namespace {

using namespace ir;

Values wordsOf(Builder& b, const Values& values) {
    Values words;
    for (const Value value : values) {
        const Value bits = b.bitcast(value, unsignedOfSize(sizeOf(b.typeOf(value))));
        words.push_back(b.convert(bits, Scalar::U32));
        if (b.typeOf(bits) == Scalar::U64) words.push_back(b.convert(b.shr(bits, 32), Scalar::U32));
    }
    return words;
}

Values fromWords(Builder& b, const Values& words, const Values& models) {
    Values values;
    auto next = words.begin();
    for (const Value model : models) {
        Value bits = *next++;
        if (sizeOf(b.typeOf(model)) == 8) {
            const Value high = b.shl(b.convert(*next++, Scalar::U64), 32);
            bits = b.bitOr(high, b.convert(bits, Scalar::U64));
        }
        values.push_back(b.bitcast(bits, b.typeOf(model)));
    }
    return values;
}

/// Shared arrays through which members exchange values. They are double-buffered, so that one
/// barrier is enough for each exchange.
class Board {
public:
    Board(Builder& b, int length) : b_(b), length_(length) {}

    /// Makes the next exchange start with a barrier, since members may still be reading either
    /// half.
    void forget() { isClear_ = false; }

    /// Puts the values in a slot if `puts`, and then gives what each of the `wanted` slots holds.
    std::vector<Values> exchange(const Values& values, Value slot, Value puts,
                                 const Values& wanted) {
        constexpr int wordsInHalf = 1100;
        const size_t width = std::max(wordsInHalf / length_, 1);
        const Values words = wordsOf(b_, values);
        std::vector<Values> found(wanted.size());
        if (!std::exchange(isClear_, true)) b_.emit({.op = Op::Barrier});
        for (size_t first = 0; first < words.size(); first += width) {
            const size_t count = std::min(width, words.size() - first);
            std::vector<int>& arrays = halves_[turn_++ % 2];
            while (arrays.size() < count)
                arrays.push_back(b_.addVariable({"passed", Scalar::U32, length_, Storage::Shared}));
            b_.ifThen(puts, [&] {
                for (size_t word = 0; word < count; ++word)
                    b_.set(arrays[word], slot, words[first + word]);
            });
            b_.emit({.op = Op::Barrier});
            for (size_t index = 0; index < wanted.size(); ++index)
                for (size_t word = 0; word < count; ++word)
                    found[index].push_back(b_.get(arrays[word], wanted[index]));
        }
        for (Values& each : found) each = fromWords(b_, each, values);
        return found;
    }

private:
    Builder& b_;
    int length_;
    std::array<std::vector<int>, 2> halves_;
    size_t turn_ = 0;
    bool isClear_ = false;
};

class Expander {
public:
    Expander(Builder& b, int groupSize, bool hasWarps)
        : b_(b), size_(groupSize), warpCount_((groupSize + warpSize - 1) / warpSize),
          hasWarps_(hasWarps && groupSize % warpSize == 0), members_(b, margin + groupSize),
          warps_(b, warpCount_) {}

    Values expand(const Instruction& collective, Values operands) {
        members_.forget();
        warps_.forget();
        if (collective.op == Op::GroupShuffle) return shuffled(std::move(operands));
        op_ = opOf(collective.join);
        const Values inWarp = scannedInWarp(std::move(operands));
        const bool isPrefix = collective.op == Op::GroupPrefix;
        // The totals of the warps, and last the value of the member before.
        std::vector<Values> found;
        Values slots;
        for (int each = 0; each < warpCount_; ++each)
            slots.push_back(
                hasWarps_ ? b_.i32(each)
                          : slotOf(b_.min(b_.i32(each * warpSize + warpSize - 1), lastMember())));
        if (hasWarps_) {
            const Value endsWarp = b_.eq(place(), b_.i32(warpSize - 1));
            const Value isLast = b_.eq(member(), lastMember());
            if (!isPrefix || warpCount_ > 1)
                found = warps_.exchange(inWarp, warp(), b_.bitOr(endsWarp, isLast), slots);
            if (isPrefix) found.push_back(fromBelow(inWarp, 1));
        } else {
            slots.push_back(slotOf(member(), -1));
            found = members_.exchange(inWarp, slotOf(member()), b_.boolean(true), slots);
        }
        if (!isPrefix)
            return joinedWarps(found, warpCount_,
                               b_.div(b_.add(lastMember(), b_.i32(warpSize)), b_.i32(warpSize)));
        const Values carried = joinedWarps(found, warpCount_ - 1, warp());
        return joinedIf(b_.lt(b_.i32(0), place()), carried, found.back(), carried);
    }

private:
    /// Before the first member's slot, so that reading below it needs no clamp.
    static constexpr int margin = warpSize / 2;

    Value member() { return b_.emitValue({.op = Op::Member}, Scalar::I32); }
    Value lastMember() {
        return b_.sub(b_.emitValue({.op = Op::MemberCount}, Scalar::I32), b_.i32(1));
    }
    Value warp() { return b_.shr(member(), std::countr_zero(unsigned{warpSize})); }
    Value place() { return b_.bitAnd(member(), b_.i32(warpSize - 1)); }
    Value slotOf(Value number, int offset = 0) { return b_.add(number, b_.i32(margin + offset)); }

    Values identitiesLike(Values values) {
        for (Value& value : values) value = b_.constant(identityOf(op_, b_.typeOf(value)));
        return values;
    }

    Values joinedIf(Value condition, const Values& left, const Values& right, Values otherwise) {
        for (size_t index = 0; index < left.size(); ++index)
            otherwise[index] =
                b_.select(condition, b_.binary(op_, left[index], right[index]), otherwise[index]);
        return otherwise;
    }

    Values shuffled(Values operands) {
        const Value from = b_.clamp(operands.back(), b_.i32(0), lastMember());
        operands.pop_back();
        const Value own = slotOf(member());
        return members_.exchange(operands, own, b_.boolean(true), {slotOf(from)})[0];
    }

    /// The values of the member `distance` lower. They are junk if that member is in another warp.
    Values fromBelow(const Values& values, int distance) {
        const Value own = member();
        if (!hasWarps_) {
            const Value slot = slotOf(own);
            return members_.exchange(values, slot, b_.boolean(true), {slotOf(own, -distance)})[0];
        }
        const Value from = b_.sub(own, b_.i32(distance));
        Values words = wordsOf(b_, values);
        for (Value& word : words)
            word = b_.emitValue({.op = Op::WarpShuffle, .operands = {word, from}}, Scalar::U32);
        return fromWords(b_, words, values);
    }

    Values scannedInWarp(Values values) {
        for (int distance = 1; distance < std::min(size_, warpSize); distance *= 2) {
            const Values below = fromBelow(values, distance);
            values = joinedIf(b_.le(b_.i32(distance), place()), below, values, values);
        }
        return values;
    }

    /// Joins the first `count` warps' totals, where `count` is at most `most`. The joins are the
    /// same for all members.
    Values joinedWarps(const std::vector<Values>& totals, int most, Value count) {
        Values running = identitiesLike(totals[0]);
        Values chosen = running;
        for (int each = 0; each < most; ++each) {
            const Value isWanted = b_.lt(b_.i32(each), count);
            for (size_t index = 0; index < running.size(); ++index) {
                running[index] = b_.binary(op_, running[index], totals[each][index]);
                chosen[index] = b_.select(isWanted, running[index], chosen[index]);
            }
        }
        return chosen;
    }

    Builder& b_;
    int size_;
    int warpCount_;
    bool hasWarps_;
    Board members_;
    Board warps_;
    Op op_ = Op::Add;
};

} // namespace

Function expandGroupFunctions(const Function& function, int groupSize, bool hasWarps) {
    Builder b;
    Expander expander(b, groupSize, hasWarps);
    inlineFunction(b, function, [&](const Instruction& instruction, const Values& operands) {
        const bool expands = isCollective(instruction.op) && instruction.op != Op::Barrier;
        return expands ? std::optional(expander.expand(instruction, operands)) : std::nullopt;
    });
    return b.finish();
}

} // namespace brook::passes
