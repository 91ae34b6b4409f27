#include "api/write_filter.h"

#include "api/library/library.h"
#include "api/run.h"

namespace brook::runtime {
namespace {

/// A row of bytes for each element.
stream bytesOf(const View& whole) {
    const auto width = static_cast<int32_t>(whole.cell->elementBytes);
    return streamOf(whole.alias(2, {width, static_cast<int32_t>(whole.count()), 1, 1}, {1}));
}

stream everywhere(Device& device, unsigned char value) {
    const View one = View::scratch(device, 1, {1, 1, 1, 1}, {1});
    one.copyFromHost(&value);
    return streamOf(one);
}

void requireMaskable(const Call& call, const Space& space, const View& mask) {
    if (call.first(ir::ParameterKind::Scatter) >= 0 || !space.isWhole() || mask.count() > INT32_MAX)
        throw Failure(
            "a write mask cannot be used with a scatter, an execution domain, or 2^31 positions",
            BR_ERROR_NOT_SUPPORTED);
    if (mask.extents != space.extents)
        Call::refuse(concat("the write mask has shape ", describe(mask.shape()), ", unlike ",
                            call.describe(call.first(ir::ParameterKind::Output))));
}

} // namespace

bool WriteFilter::isMasking() const { return (tests || sets) && detail::StreamHandle::of(marks); }

void WriteFilter::run(StreamCall& call, const Space& space, const View* kept) {
    if (space.isEmpty()) return;
    const View* mask = isMasking() ? &usableView(marks) : nullptr;
    if (mask) requireMaskable(call, space, *mask);
    const bool restores = mask && tests;
    std::vector<std::pair<View, View>> outputs;
    for (int index = 0; restores && index < call.parameterCount(); ++index)
        if (call.parameter(index).isWritten() && !call.parameter(index).isHidden())
            outputs.emplace_back(*call.view(index), call.view(index)->snapshot());
    runNow(call, space);
    for (const auto& [output, before] : outputs) {
        const View after = output.snapshot();
        Kernel{brookRestoreMarked}(bytesOf(*mask), bytesOf(before), bytesOf(after));
        output.copyFrom(after);
    }

    const stream isKept = kept ? streamOf(*kept) : everywhere(call.device(), 1);
    long count = codegen::LaunchHeader{space.first, space.end}.positionCount();
    if (openQueries > 0 && (kept || restores))
        Kernel{brookCountWritten}(isKept, restores ? streamOf(*mask) : everywhere(call.device(), 0),
                                  detail::AnyResult(count));
    if (openQueries > 0) written += count;
    if (mask && sets) Kernel{brookMark}(isKept, streamOf(*mask));
}

} // namespace brook::runtime
