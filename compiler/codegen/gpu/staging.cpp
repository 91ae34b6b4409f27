#include "codegen/gpu/staging.h"

#include <bit>
#include <numeric>

namespace brook::gpu {

using namespace ir;

namespace {

/// How many elements a thread can fetch at once, if its steps in `atom` are multiples of that.
int alignedRunOf(const codegen::Binder& binder, const analysis::AffineAccess& access,
                 analysis::Atom atom) {
    const codegen::KnownCall* known = binder.known();
    const int64_t shift = access.subscripts[0].constantTerm();
    if (!known || !access.walksRowWith(atom) || access.borders.contains(0) ||
        access.subscripts[0] != analysis::Polynomial(atom) + shift)
        return 1;
    const codegen::Work work = known->work();
    const codegen::StreamView view = work.viewAt(binder.layout().offsetOf(access.parameter));
    int64_t run =
        codegen::elementsInWidestAccess(binder.kernel().parameters[access.parameter].element);
    const bool isPosition = atom.kind == analysis::Atom::Kind::Position;
    for (const int64_t number : {shift, view.offset, int64_t{view.extents[0]},
                                 int64_t{isPosition ? work.header.first[atom.id] : 0}})
        run = std::gcd(run, number);
    for (size_t dimension = 1; dimension < access.subscripts.size(); ++dimension)
        run = std::gcd(run, view.strides[dimension]);
    return static_cast<int>(run);
}

} // namespace

StagedGather::StagedGather(codegen::Binder& binder, const Stage& stage, analysis::Atom iteration,
                           const Tiling& tiling, int iterations, int buffers)
    : b_(binder.builder()), groupSize_(tiling.groupSize), iterations_(iterations),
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
            next[type] = {b_.addVariable({"staged", type, buffers * iterations * pitch_ * count,
                                          Storage::Shared}),
                          0, count};
        places_.push_back(next[type]);
        ++next[type].index;
    }
    fetched_.resize(codegen::divideRoundingUp(iterations * span_, groupSize_));
    if (span_ > 1)
        run_ = std::min(
            {alignedRunOf(binder, stage.access,
                          fetchesAlongIterations_ ? iteration
                                                  : analysis::Atom::position(stage.axis)),
             static_cast<int>(fetched_.size()), fetchesAlongIterations_ ? iterations : span_});
    for (std::vector<int>& variables : fetched_)
        for (const Scalar type : types)
            variables.push_back(b_.variableWith("fetched", b_.constant(type, 0)));
}

void StagedGather::forEachSlot(const std::function<void(size_t, Value, Value)>& visit) {
    const Value thread = b_.emitValue({.op = Op::Lane}, Scalar::I32);
    const int inner = fetchesAlongIterations_ ? iterations_ : span_;
    const Value fast = b_.mul(b_.bitAnd(thread, b_.i32(inner / run_ - 1)), b_.i32(run_));
    const Value slow = b_.shr(thread, std::countr_zero(static_cast<unsigned>(inner / run_)));
    const int count = iterations_ * span_;
    b_.ifThen(count < groupSize_ ? b_.lt(thread, b_.i32(count)) : b_.boolean(true), [&] {
        for (size_t slot = 0; slot < fetched_.size(); ++slot) {
            const auto done = static_cast<int>(slot / run_ * run_ * groupSize_ + slot % run_);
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
        if (slot % run_ != 0) return;
        const Values values = gather(offset, iteration, run_);
        for (size_t index = 0; index < values.size(); ++index)
            b_.set(fetched_[slot + index / places_.size()][index % places_.size()], values[index]);
    });
}

void StagedGather::publish(Value first) {
    forEachSlot([&](size_t slot, Value offset, Value iteration) {
        for (size_t field = 0; field < places_.size(); ++field) {
            const Value index = indexOf(places_[field], offset, b_.add(first, iteration));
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
