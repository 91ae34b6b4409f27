#include "codegen/gpu/staging.h"

#include <bit>

namespace brook::gpu {

using namespace ir;

StagedGather::StagedGather(codegen::Binder& binder, const Stage& stage, analysis::Atom iteration,
                           const Tiling& tiling, int iterations)
    : b_(binder.builder()), iterations_(iterations),
      span_(stage.axis < 0 ? 1 : tiling.span(stage.axis)),
      fetchesAlongIterations_(span_ > 1 && stage.access.walksRowWith(iteration) &&
                              !stage.access.walksRowWith(analysis::Atom::position(stage.axis))),
      pitch_(span_) {
    // The padding spreads those threads over the banks, and keeps each run aligned.
    if (fetchesAlongIterations_)
        pitch_ += std::min(tiling.spreads[stage.axis].run, mostStagePadding);

    const std::vector<Scalar> types =
        binder.kernel().parameters[stage.access.parameter].element.valueTypes();
    std::map<Scalar, Place> next;
    for (const Scalar type : types) {
        const auto count = static_cast<int>(std::ranges::count(types, type));
        if (!next.contains(type))
            next[type] = {
                b_.addVariable({"staged", type, iterations * pitch_ * count, Storage::Shared}), 0,
                count};
        places_.push_back(next[type]);
        ++next[type].index;
    }
    fetched_.resize(codegen::divideRoundingUp(iterations * span_, preferredGroupSize));
    for (std::vector<int>& variables : fetched_)
        for (const Scalar type : types)
            variables.push_back(b_.variableWith("fetched", b_.constant(type, 0)));
}

void StagedGather::forEachSlot(const std::function<void(size_t, Value, Value)>& visit) {
    const Value thread = b_.emitValue({.op = Op::Lane}, Scalar::I32);
    const int inner = fetchesAlongIterations_ ? iterations_ : span_;
    const Value fast = b_.bitAnd(thread, b_.i32(inner - 1));
    const Value slow = b_.shr(thread, std::countr_zero(static_cast<unsigned>(inner)));
    const int count = iterations_ * span_;
    b_.ifThen(count < preferredGroupSize ? b_.lt(thread, b_.i32(count)) : b_.boolean(true), [&] {
        for (size_t slot = 0; slot < fetched_.size(); ++slot) {
            const auto done = static_cast<int>(slot) * preferredGroupSize;
            const Value minor = b_.add(fast, b_.i32(done % inner));
            const Value major = b_.add(slow, b_.i32(done / inner));
            fetchesAlongIterations_ ? visit(slot, major, minor) : visit(slot, minor, major);
        }
    });
}

Value StagedGather::indexOf(const Place& place, Value offset, Value iteration) {
    const Value element = b_.add(b_.mul(iteration, b_.i32(pitch_)), offset);
    return b_.add(b_.mul(element, b_.i32(place.stride)), b_.i32(place.index));
}

void StagedGather::fetch(const Gather& gather) {
    forEachSlot([&](size_t slot, Value offset, Value iteration) {
        const Values values = gather(offset, iteration);
        for (size_t field = 0; field < values.size(); ++field)
            b_.set(fetched_[slot][field], values[field]);
    });
}

void StagedGather::publish() {
    forEachSlot([&](size_t slot, Value offset, Value iteration) {
        for (size_t field = 0; field < places_.size(); ++field) {
            const Value index = indexOf(places_[field], offset, iteration);
            b_.set(places_[field].array, index, b_.get(fetched_[slot][field]));
        }
    });
}

Values StagedGather::get(Value offset, Value iteration) {
    Values values;
    for (const Place& place : places_)
        values.push_back(b_.get(place.array, indexOf(place, offset, iteration)));
    return values;
}

} // namespace brook::gpu
