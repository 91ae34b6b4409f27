#include "passes/privatize.h"

#include "ir/float_bits.h"
#include "ir/fold.h"
#include "passes/copier.h"
#include "passes/define_edge_cases.h"
#include "passes/group_functions.h"

#include <algorithm>

namespace brook::passes {
namespace {

using namespace ir;
using analysis::Accumulator;

Scalar typeOf(const Accumulator& accumulator, const Kernel& kernel) {
    return kernel.parameters[accumulator.parameter].element.fields[accumulator.field].type;
}

/// One field's copy. Where there is room, each element has several slots side by side, so that
/// threads which update the same element seldom collide.
class PrivateCopy {
public:
    PrivateCopy(Builder& b, const Kernel& kernel, const Accumulator& accumulator, int capacity)
        : b_(b), accumulator_(accumulator), type_(typeOf(accumulator, kernel)),
          slots_(b.addVariable({"copy", type_, capacity, Storage::Shared})),
          empty_(b.constant(vanishingValueOf(opOf(accumulator.join), type_))), count_(b.i32(1)),
          slotBits_(b.i32(0)) {
        const Value tooMany = b.i32(capacity + 1);
        for (int dimension = 0; dimension < kernel.parameters[accumulator.parameter].rank;
             ++dimension) {
            extents_.push_back(
                b.emitValue({.op = Op::Extent, .target = accumulator.parameter, .index = dimension},
                            Scalar::I32));
            count_ = b.min(b.mul(count_, b.min(extents_.back(), tooMany)), tooMany);
        }
        fits_ = b.lt(count_, tooMany);
        count_ = b.select(fits_, count_, b.i32(0));
        for (int slots = 2; slots <= warpSize; slots *= 2)
            slotBits_ =
                b.add(slotBits_, b.convert(b.le(count_, b.i32(capacity / slots)), Scalar::I32));
    }

    bool takes(const Instruction& each) const {
        return each.op == Op::AtomicScatter && each.target == accumulator_.parameter &&
               each.index == accumulator_.field;
    }

    void clear(Value thread, int threads) {
        b_.forRange(thread, firstSlotOf(count_), b_.i32(threads),
                    [&](Value slot) { b_.set(slots_, slot, empty_); });
    }

    void update(Value thread, const Values& operands) {
        const Value inside = isInside(b_, {.target = accumulator_.parameter, .operands = operands},
                                      static_cast<int>(extents_.size()));
        Value element = b_.i32(0);
        for (size_t dimension = extents_.size(); dimension-- > 0;)
            element = b_.add(b_.mul(element, extents_[dimension]), operands[dimension]);
        const Value own = b_.bitAnd(thread, b_.sub(firstSlotOf(b_.i32(1)), b_.i32(1)));
        const Instruction inCopy{.op = Op::AtomicSet,
                                 .target = slots_,
                                 .join = accumulator_.join,
                                 .operands = {b_.add(firstSlotOf(element), own), operands.back()}};
        b_.ifThen(
            fits_, [&] { b_.ifThen(inside, [&] { b_.emitValue(inCopy, type_); }); },
            [&] { updateArray(operands); });
    }

    void joinToArray(Value thread, int threads) {
        b_.forRange(thread, count_, b_.i32(threads), [&](Value element) {
            const int total = b_.variableWith("total", empty_);
            b_.forRange(
                firstSlotOf(element), firstSlotOf(b_.add(element, b_.i32(1))), b_.i32(1),
                [&](Value slot) {
                    const Value before = b_.get(total);
                    b_.set(total, b_.binary(opOf(accumulator_.join), before, b_.get(slots_, slot)));
                });
            const Value value = b_.get(total);
            b_.ifThen(b_.ne(floatBits(b_, value), floatBits(b_, empty_)), [&] {
                Values operands;
                for (const Value extent : extents_) {
                    operands.push_back(b_.rem(element, extent));
                    element = b_.div(element, extent);
                }
                operands.push_back(value);
                updateArray(operands);
            });
        });
    }

private:
    Value firstSlotOf(Value element) { return b_.binary(Op::Shl, element, slotBits_); }

    void updateArray(const Values& operands) {
        b_.emitValue({.op = Op::AtomicScatter,
                      .target = accumulator_.parameter,
                      .index = accumulator_.field,
                      .join = accumulator_.join,
                      .operands = operands},
                     type_);
    }

    Builder& b_;
    Accumulator accumulator_;
    Scalar type_;
    int slots_;
    Value empty_;
    Values extents_;
    Value fits_;
    Value count_; ///< Of the elements that have slots: none if the array is too large.
    Value slotBits_;
};

} // namespace

int privateCapacityOf(const Kernel& kernel, std::span<const Accumulator> accumulators) {
    // Eight groups of this size fit a processor of an H100, and any OpenCL GPU has room for one.
    constexpr size_t sharedBytes = 24 << 10;
    size_t bytes = 0;
    for (const Accumulator& each : accumulators) bytes += sizeOf(typeOf(each, kernel));
    return bytes == 0 ? 0 : static_cast<int>(sharedBytes / bytes);
}

Function privatize(const Kernel& kernel, std::span<const Accumulator> accumulators, int threads) {
    Builder b;
    const Value thread = b.emitValue({.op = Op::Member}, Scalar::I32);
    std::vector<PrivateCopy> copies;
    for (const Accumulator& each : accumulators)
        copies.emplace_back(b, kernel, each, privateCapacityOf(kernel, accumulators));
    for (PrivateCopy& copy : copies) copy.clear(thread, threads);
    b.emit({.op = Op::Barrier});

    Copier(b, kernel.body)
        .copy(kernel.body.body,
              [&](const Instruction& each, const Values& operands) -> std::optional<Values> {
                  const auto copy = std::ranges::find_if(
                      copies, [&](const PrivateCopy& other) { return other.takes(each); });
                  if (copy == copies.end()) return std::nullopt;
                  copy->update(thread, operands);
                  return Values{operands.back()}; // Nothing uses it.
              });

    b.emit({.op = Op::Barrier});
    for (PrivateCopy& copy : copies) copy.joinToArray(thread, threads);
    return b.finish();
}

} // namespace brook::passes
