#include "codegen/gpu/grid_plan.h"

#include "codegen/common/groups.h"
#include "codegen/gpu/reduction_plan.h"
#include "codegen/gpu/windows.h"

#include <cstring>

namespace brook::gpu {

using namespace codegen;

namespace {

/// CUDA's limit on the groups along y and z, which OpenCL drivers for the same cards share.
constexpr int64_t maxGroups = 65535;

int64_t spanOf(const LaunchHeader& box, int dimension) {
    return int64_t{box.end[dimension]} - box.first[dimension];
}

bool isAligned(const Tiling& tiling, const Work& work) {
    const int run = tiling.spreads[0].run;
    return work.rowAlignment % run == 0 && work.header.first[0] % run == 0;
}

} // namespace

GridPlanner::GridPlanner(const ir::Kernel& kernel, Target target)
    : kernel_(kernel), target_(target), traits_(kernel), layout_(kernel), tiles_(kernel, target),
      windowLengths_(kernel.parameters.size(), 1) {
    if (kernel.isReduction()) {
        variants_ = reductionVariants(traits_, target);
    } else if (kernel.groupSize > 0) {
        variants_ = {Variant::Grouped};
    } else {
        variants_ = {Variant::Tiles, Variant::OtherTiles};
        variants_.resize(tiles_.tilings.size());
        variants_.push_back(Variant::Plane);
        variants_.push_back(Variant::General);
    }
    if (tiles_.tilings.empty() || tiles_.tilings[0].stages()) return;
    for (const Window& window : windowsOf(kernel, *tiles_.accesses, tiles_.tilings[0]))
        windowLengths_[window.first.parameter] =
            std::max(windowLengths_[window.first.parameter], window.count);
}

Tiling GridPlanner::tilingOf(Variant variant) const {
    if (variant == Variant::Tiles || variant == Variant::OtherTiles)
        return tiles_.tilings[variant == Variant::Tiles ? 0 : 1];
    // Positions that are close in both dimensions gather the same lines, and loop alike.
    constexpr int compactBits = 4;
    const bool isCompact = traits_.usesRows && !traits_.isStreaming;
    return {.xBits = std::min(isCompact ? compactBits : INT32_MAX, target_.groupBits())};
}

std::array<int, 2> GridPlanner::threadBitsFor(Variant variant, const LaunchHeader& box) const {
    const Tiling tiling = tilingOf(variant);
    const int groupBits = target_.groupBits();
    if (tiling.hasFixedShape()) return {tiling.xBits, groupBits - tiling.xBits};
    const auto wanted = [&](int dimension) {
        return bitsFor(divideRoundingUp(spanOf(box, dimension), tiling.spreads[dimension].count()),
                       groupBits);
    };
    const int xBits = std::min(wanted(0), std::max(tiling.xBits, groupBits - wanted(1)));
    return {xBits,
            std::min(variant == Variant::General ? wanted(1) : groupBits, groupBits - xBits)};
}

bool GridPlanner::isRight(Variant variant, const Work& work) const {
    if (traits_.isReduction) return canReduce(variant, work);
    if (variant == Variant::General || variant == Variant::Grouped) return true;
    const Extents& end = work.header.end;
    if (work.resizes) return false;
    if (variant == Variant::Plane) return end[2] == 1 && end[3] == 1;
    const Tiling tiling = tilingOf(variant);
    return (tiling.stages() || isAligned(tiling, work)) &&
           guardsHold(*tiles_.accesses, kernel_, layout_, work);
}

bool GridPlanner::gathersAreAligned(const Tiling& tiling, const Work& work) const {
    if (tiling.spreads[0].run == 1) return true;
    for (int parameter = 0; parameter < std::ssize(windowLengths_); ++parameter) {
        const int length = windowLengths_[parameter];
        if (length == 1) continue;
        StreamView view;
        std::memcpy(&view, &work.arguments[layout_.offsetOf(parameter)], sizeof view);
        if (view.offset % length != 0) return false;
        for (int dimension = 1; dimension < ir::maxRank; ++dimension)
            if (view.extents[dimension] > 1 && view.strides[dimension] % length != 0) return false;
    }
    return true;
}

bool GridPlanner::suits(Variant variant, const Work& work) const {
    if (variant == Variant::ReduceRuns)
        return runsBeatPlane(traits_, work) || variants_[1] != Variant::ReducePlane ||
               !canReduce(Variant::ReducePlane, work);
    if (variant != Variant::Tiles && variant != Variant::OtherTiles) return true;
    const LaunchHeader& box = work.header;
    if (box.positionCount() <= target_.groupSize) return false;
    const Tiling tiling = tilingOf(variant);
    const std::array<int, 2> bits = threadBitsFor(variant, box);
    int64_t groups = spanOf(box, 2) * spanOf(box, 3);
    for (int dimension = 0; dimension < 2; ++dimension)
        groups *= divideRoundingUp(spanOf(box, dimension),
                                   int64_t{tiling.spreads[dimension].count()} << bits[dimension]);
    // A large GPU has over a hundred processors. Staging pays even if it leaves some idle.
    const bool isLast = variant == Variant::OtherTiles || tiles_.tilings.size() == 1;
    const int64_t fewestGroups = !tiling.stages()                ? 64
                                 : isLast                        ? 4
                                 : tiling.spreads[1].count() > 1 ? 128
                                                                 : 512;
    const int64_t places = groups * target_.groupSize * tiling.pointCount();
    const int mostWaste = tiling.stages() && isLast ? 4 : 2;
    return groups >= fewestGroups && places < mostWaste * box.positionCount() &&
           gathersAreAligned(tiling, work);
}

void GridPlanner::planMap(Variant variant, const Work& work, const Launcher& run) const {
    const LaunchHeader& box = work.header;
    if (variant == Variant::Grouped) {
        run({variant, box, {countGroups(kernel_, box), 1, 1}, traits_.groupSize});
        return;
    }
    const Tiling tiling = tilingOf(variant);
    Launch launch{.variant = variant, .header = box, .groupSize = target_.groupSize};
    LaunchHeader& header = launch.header;
    header.threadBits = threadBitsFor(variant, box);
    header.isAligned = isAligned(tiling, work);
    const int64_t width = int64_t{tiling.spreads[0].count()} << header.threadBits[0];
    const int64_t height = int64_t{tiling.spreads[1].count()} << header.threadBits[1];
    const int64_t depth = target_.groupSize >> (header.threadBits[0] + header.threadBits[1]);
    if (variant == Variant::Plane && spanOf(box, 1) <= maxGroups * height) {
        launch.grid = {divideRoundingUp(spanOf(box, 0), width),
                       divideRoundingUp(spanOf(box, 1), height), 1};
        return run(launch);
    }
    const int64_t depthGroups = std::min(divideRoundingUp(spanOf(box, 2), depth), maxGroups);

    const auto forEachPiece = [&](int dimension, int64_t limit, const auto& body) {
        for (int64_t first = box.first[dimension]; first < box.end[dimension]; first += limit) {
            const int64_t count = std::min(limit, box.end[dimension] - first);
            header.first[dimension] = static_cast<int32_t>(first);
            header.end[dimension] = static_cast<int32_t>(first + count);
            body(count);
        }
    };
    forEachPiece(3, maxGroups / depthGroups, [&](int64_t volumes) {
        forEachPiece(2, depthGroups * depth, [&](int64_t planes) {
            header.depthGroups = static_cast<int32_t>(divideRoundingUp(planes, depth));
            header.depthReciprocal = (int64_t{1} << 32) / header.depthGroups + 1;
            forEachPiece(1, maxGroups * height, [&](int64_t rows) {
                launch.grid = {divideRoundingUp(spanOf(box, 0), width),
                               divideRoundingUp(rows, height), header.depthGroups * volumes};
                run(launch);
            });
        });
    });
}

Launch GridPlanner::planReductionPass(Variant variant, const Work& work) const {
    return planReduction(variant, traits_, target_, work);
}

} // namespace brook::gpu
