#include "launch/argument_block.h"

#include "launch/resizing.h"

#include <bit>

namespace brook::runtime {

using codegen::StreamView;

namespace {

/// Resizes an input by its strides alone, if it only needs repeating along some dimensions.
bool repeatByStrides(StreamView& view, const Extents& positions) {
    if (view.extents[0] > 1 && view.strides[0] != 1) return false;
    for (int dimension = 0; dimension < ir::maxRank; ++dimension)
        if (view.extents[dimension] != positions[dimension] && view.extents[dimension] != 1)
            return false;
    for (int dimension = 0; dimension < ir::maxRank; ++dimension)
        if (view.extents[dimension] == 1) view.strides[dimension] = 0;
    if (positions[0] == 1) view.strides[0] = 1;
    return true;
}

bool isFlat(const StreamView& view, const codegen::LaunchHeader& box) {
    int64_t before = 1;
    for (int dimension = 0; dimension < ir::maxRank; ++dimension) {
        const int32_t span = box.end[dimension] - box.first[dimension];
        if (span > 1 && view.strides[dimension] != before) return false;
        before *= span;
    }
    return true;
}

} // namespace

ArgumentBlock::ArgumentBlock(Call& call, const Positions& positions, bool mayMerge)
    : call_(call), loaded_(call.kernel().on(call.device())), work_{positions.header},
      extents_(positions.extents), views_(call.parameterCount(), call.arena()),
      bytes_(call.kernel().layout.size(), call.arena()),
      buffers_(call.kernel().layout.bufferCount(), nullptr, call.arena()) {
    const int rank = positions.rank;
    for (int index = 0; index < call.parameterCount(); ++index) {
        const Box* view = call.box(index);
        if (!view) continue;
        views_[index] = {view->offset(), view->strides, view->extents};
        if (call.parameter(index).kind != ir::ParameterKind::Input) continue;
        const bool fits = view->extents == extents_;
        work_.inputsAreDense &= fits && view->isDense();
        if (fits) continue;
        const int shift = shiftOfInput(*view, rank, extents_).value();
        views_[index].strides = shifted(view->strides, shift, int64_t{0});
        views_[index].extents = shifted(view->extents, shift, 1);
        work_.resizes |=
            call.kernel().traits.usesIndexOf || !repeatByStrides(views_[index], extents_);
    }
    work_.arguments = bytes_;
    const Extents end = positions.end();
    const bool isWhole = work_.header.first == Extents{} && end == extents_;
    if (!isWhole && call.kernel().traits.isReduction) skipEarlierResults();
    if (mayMerge && !work_.resizes && !call.kernel().traits.usesPosition) {
        if (!isWhole) countFromCorner(end);
        if (rank > 1) mergeDimensions();
    }
    for (int index = 0; index < call.parameterCount(); ++index) write(index, rank);
}

/// A launch numbers its results from 0.
void ArgumentBlock::skipEarlierResults() {
    const codegen::LaunchHeader& header = work_.header;
    int64_t skipped = 0;
    for (int dimension = ir::maxRank; dimension-- > 0;)
        skipped =
            (skipped * extents_[dimension] + header.first[dimension]) / header.block[dimension];
    for (int index = 0; index < call_.parameterCount(); ++index)
        if (call_.parameter(index).kind == ir::ParameterKind::Result)
            views_[index].offset += skipped;
}

/// Makes the box that runs a whole call on domains, which a kernel that ignores its position cannot
/// tell. A reduction's loads of dense inputs rely on this.
void ArgumentBlock::countFromCorner(const Extents& end) {
    codegen::LaunchHeader& header = work_.header;
    for (int dimension = 0; dimension < ir::maxRank; ++dimension) {
        const int32_t first = std::exchange(header.first[dimension], 0);
        extents_[dimension] = end[dimension] - first;
        for (int index = 0; index < call_.parameterCount(); ++index)
            if (call_.parameter(index).isElementwise())
                views_[index].offset += first * views_[index].strides[dimension];
    }
    if (!call_.kernel().traits.isReduction) header.end = extents_;
}

bool ArgumentBlock::canMerge(int dimension, int next) const {
    const Extents& extents = extents_;
    if (extents[next] == 1) return true;
    if (int64_t{extents[dimension]} * extents[next] > INT32_MAX) return false;
    if (work_.header.results[dimension] > 1 && work_.header.block[next] > 1) return false;
    for (int index = 0; index < call_.parameterCount(); ++index) {
        const auto& strides = views_[index].strides;
        if (call_.parameter(index).isElementwise() &&
            strides[next] != strides[dimension] * extents[dimension])
            return false;
    }
    return true;
}

/// Long rows suit every device, and a kernel that ignores its position cannot tell.
void ArgumentBlock::mergeDimensions() {
    int last = 0;
    for (int next = 1; next < ir::maxRank; ++next) {
        if (!canMerge(last, next)) {
            ++last;
            for (int index = 0; index < call_.parameterCount(); ++index)
                if (call_.parameter(index).isElementwise())
                    views_[index].strides[last] = views_[index].strides[next];
        }
        for (Extents* extents :
             {&extents_, &work_.header.end, &work_.header.block, &work_.header.results}) {
            const int32_t moved = std::exchange((*extents)[next], 1);
            (*extents)[last] *= moved;
        }
    }
}

void ArgumentBlock::write(int parameter, int rank) {
    const codegen::ArgumentLayout& layout = call_.kernel().layout;
    const ir::Parameter& declared = call_.parameter(parameter);
    if (declared.kind == ir::ParameterKind::Constant) {
        std::memcpy(bytes_.data() + layout.offsetOf(parameter), call_.constant(parameter),
                    declared.element.size);
        return;
    }
    const StreamView& view = views_[parameter];
    put(layout.offsetOf(parameter), view);
    setBuffer(layout.bufferOf(parameter), call_.memory(parameter));
    const Box& box = *call_.box(parameter);
    int64_t last = view.offset;
    for (int dimension = 0; dimension < ir::maxRank; ++dimension)
        last += (box.extents[dimension] - 1) * box.strides[dimension];
    work_.isHuge |= std::max(last, -view.offset) >= int64_t{1} << 30;
    if (layout.oldBufferOf(parameter) >= 0)
        setBuffer(layout.oldBufferOf(parameter), call_.oldMemory(parameter));
    for (int other = 0; declared.isWritten() && other < call_.parameterCount(); ++other)
        work_.writesInPlace |=
            call_.reads(other) && call_.oldMemory(other) == call_.memory(parameter);
    if (!declared.isElementwise()) return;
    const Extents& extents = extents_;
    const auto align = [](int& alignment, int64_t index) {
        alignment = 1 << std::countr_zero(static_cast<uint64_t>(index | alignment));
    };
    const bool isInput = declared.kind == ir::ParameterKind::Input;
    const bool repeatsAlongX = isInput && view.strides[0] == 0;
    work_.repeatsAlongX |= repeatsAlongX;
    if (!repeatsAlongX) {
        align(work_.startAlignment, view.offset);
        if (call_.kernel().traits.isReduction) align(work_.startAlignment, work_.header.start);
        align(work_.rowAlignment, view.offset);
        for (int dimension = 1; dimension < ir::maxRank; ++dimension)
            if (extents[dimension] > 1) align(work_.rowAlignment, view.strides[dimension]);
    }
    const int buffer = layout.bufferOf(parameter);
    if (buffer < 32 && !(isInput && work_.resizes && view.extents != extents) &&
        isFlat(view, work_.header))
        work_.header.flatBuffers |= uint32_t{1} << buffer;
    if (!isInput) return;
    codegen::Resize resize{.isUnitStride = !repeatsAlongX};
    if (work_.resizes) {
        for (int dimension = 0; dimension < ir::maxRank; ++dimension)
            resize.ratios[dimension] =
                codegen::Ratio::of(view.extents[dimension], extents[dimension]);
        resize.rankShift = shiftOfInput(*call_.box(parameter), rank, extents).value();
        resize.isUnitStride = view.extents[0] == extents[0] && view.strides[0] == 1;
    }
    put(layout.resizeOffsetOf(parameter), resize);
}

// A call's bytes are those of its streams, each counted once for reading and once for writing.
observe::Work ArgumentBlock::describe(const codegen::Launch& launch, const Candidate* candidate) {
    observe::Work work =
        describeWork_ ? describeWork_() : observe::Work{observe::labelOf(call_.kernel().ir)};
    for (int index = 0; !describeWork_ && index < call_.parameterCount(); ++index) {
        const ir::Parameter& parameter = call_.parameter(index);
        if (!call_.box(index) || parameter.isHidden()) continue;
        int64_t count = call_.box(index)->count();
        if (parameter.isElementwise() && !call_.kernel().traits.isReduction)
            count = std::min(count, work_.header.positionCount());
        const bool goesBothWays = parameter.isWritten() && call_.kernel().readsOldValues(index) &&
                                  parameter.kind != ir::ParameterKind::Result;
        work.bytes += count * parameter.element.size * (goesBothWays ? 2 : 1);
    }
    const bool isMerge =
        !candidate && call_.kernel().traits.isReduction && launch.variant == planner().merge();
    work.startsCall = !schedule_ && !isMerge;
    if (work.startsCall)
        schedule_ = candidate ? candidate->name + ", by measure"
                              : planner().describe(launch.variant, work_);
    work.label.schedule = schedule_.value_or(work.label.schedule);
    if (!work.startsCall) work.bytes = 0;
    return work;
}

void ArgumentBlock::launch(const codegen::Launch& launch, const Candidate* candidate) {
    DeviceCode& code = candidate ? candidate->code : *loaded_.code;
    if (watchOptions().watches())
        call_.device().pool().withRoom([&] { code.compile(launch.variant); });
    const observe::Span span(call_.device(), [&] { return describe(launch, candidate); });
    call_.device().countLaunch();
    call_.device().pool().withRoom([&] { code.launch(launch, bytesFor(launch), buffers_); });
}

} // namespace brook::runtime
