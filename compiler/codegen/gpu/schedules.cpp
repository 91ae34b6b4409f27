#include "codegen/gpu/schedules.h"

#include "codegen/common/guards.h"
#include "codegen/gpu/windows.h"
#include "support/text.h"

#include <algorithm>

namespace brook::gpu {

Schedules::Schedules(const ir::Kernel& kernel, Target target)
    : kernel_(kernel), target_(target), traits_(kernel), tiles_(kernel, target),
      windowLengths_(kernel.parameters.size(), 1) {
    const codegen::ArgumentLayout layout(kernel);
    plan_.groupSize = target.groupSize;
    plan_.argumentsInMemory = target.passesArgumentsInMemory(layout.size(), layout.bufferCount());
    if (kernel.isReduction())
        addReductions();
    else if (kernel.groupSize > 0)
        plan_.variants = {{"grouped", module::GpuGroups{{kernel.groupSize, kernel.groupBox}}}};
    else
        addMaps();
}

void Schedules::addMaps() {
    if (!tiles_.tilings.empty() && !tiles_.tilings[0].stages())
        for (const Window& window : windowsOf(kernel_, *tiles_.accesses, tiles_.tilings[0]))
            windowLengths_[window.first.parameter] =
                std::max(windowLengths_[window.first.parameter], window.count);

    const codegen::ArgumentLayout layout(kernel_);
    for (const Tiling& tiling : tiles_.tilings) {
        module::GpuTiles tiles{.grid = {tiling.spreads, tiling.xBits, tiling.hasFixedShape()},
                               .isStaged = tiling.stages(),
                               .guards = codegen::guardsOf(*tiles_.accesses, kernel_)};
        for (int parameter = 0; parameter < std::ssize(windowLengths_); ++parameter)
            if (tiling.spreads[0].run > 1 && windowLengths_[parameter] > 1)
                tiles.windows.push_back({layout.offsetOf(parameter), windowLengths_[parameter]});
        plan_.variants.push_back(
            {plan_.variants.empty() ? "tiles" : concat("tiles", plan_.variants.size() + 1),
             std::move(tiles)});
    }

    // Positions that are close in both dimensions gather the same cache lines, and loop alike. The
    // group's width was swept against the GPU benchmarks, whose card is an H100.
    constexpr int compactBits = 4;
    const bool isCompact = traits_.usesRows && !traits_.isStreaming;
    const module::ThreadGrid grid{
        .xBits = std::min(isCompact ? compactBits : INT32_MAX, target_.groupBits())};
    plan_.variants.push_back({"plane", module::GpuPositions{grid, true}});
    plan_.variants.push_back({"general", module::GpuPositions{grid, false}});
}

void Schedules::addReductions() {
    using Source = module::GpuReduction::Source;
    constexpr int mostSharedBytes = 16384; // For a group's partial results.
    const int groupBytes = traits_.partialBytes * target_.groupSize;
    const auto from = [&](Source source) {
        return module::GpuReduction{.source = source,
                                    .valuesPerThread = traits_.valuesPerThread,
                                    .runLength = std::min(traits_.run, traits_.valuesPerThread),
                                    .inputBytes = traits_.inputBytes,
                                    .combinesInGroup = groupBytes <= mostSharedBytes};
    };
    if (traits_.isStreaming && !traits_.usesPosition)
        plan_.variants.push_back({"runs", from(Source::Runs)});
    if (traits_.isStreaming && groupBytes * slotsPerThread <= mostSharedBytes)
        plan_.variants.push_back(
            {"plane", module::GpuPlaneReduction{valuesInSlot, slotsPerThread}});
    plan_.variants.push_back({"blocks", from(Source::Blocks)});
    plan_.variants.push_back({"merge", from(Source::Partials)});
}

} // namespace brook::gpu
