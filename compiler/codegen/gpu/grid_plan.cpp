#include "codegen/gpu/grid_plan.h"

#include "codegen/gpu/reduction_plan.h"
#include "codegen/gpu/target.h"

#include <algorithm>

namespace brook::gpu {

using namespace codegen;
using module::GpuPositions;
using module::GpuTiles;
using module::ThreadGrid;

namespace {

/// CUDA's limit on the groups along y and z, which OpenCL drivers for the same cards share.
constexpr int64_t maxGroups = 65535;

bool isAligned(const ThreadGrid& grid, const Work& work) {
    const int run = grid.spreads[0].run;
    return work.rowAlignment % run == 0 && work.header.first[0] % run == 0;
}

bool windowsAreAligned(const GpuTiles& tiles, const Work& work) {
    for (const auto [offset, length] : tiles.windows) {
        const StreamView view = work.viewAt(offset);
        if (view.offset % length != 0) return false;
        for (int dimension = 1; dimension < ir::maxRank; ++dimension)
            if (view.extents[dimension] > 1 && view.strides[dimension] % length != 0) return false;
    }
    return true;
}

} // namespace

GridPlanner::GridPlanner(module::GpuPlan plan, const module::Traits& traits)
    : Planner(plan.variants.size(), traits), plan_(std::move(plan)) {
    for (const module::GpuVariant& variant : plan_.variants) {
        const auto* tiles = variant.as<GpuTiles>();
        guards_.push_back(tiles ? GuardCheck(tiles->guards) : GuardCheck());
    }
}

/// With `mayFillDepth`, the threads that x and y have no use for go along z.
std::array<int, 2> GridPlanner::threadBitsFor(const ThreadGrid& grid, bool mayFillDepth,
                                              const LaunchHeader& box) const {
    const int groupBits = std::countr_zero(static_cast<unsigned>(plan_.groupSize));
    if (grid.isFixed) return {grid.xBits, groupBits - grid.xBits};
    const auto wanted = [&](int dimension) {
        return bitsFor(divideRoundingUp(box.spanOf(dimension), grid.spreads[dimension].count()),
                       groupBits);
    };
    const int xBits = std::min(wanted(0), std::max(grid.xBits, groupBits - wanted(1)));
    return {xBits, std::min(mayFillDepth ? wanted(1) : groupBits, groupBits - xBits)};
}

bool GridPlanner::isRight(Variant variant, const Work& work) const {
    const module::GpuVariant& record = recordOf(variant);
    if (const auto* positions = record.as<GpuPositions>())
        return !positions->isPlane ||
               (!work.resizes && work.header.end[2] == 1 && work.header.end[3] == 1);
    if (const auto* tiles = record.as<GpuTiles>())
        return !work.resizes && (tiles->isStaged || isAligned(tiles->grid, work)) &&
               guards_[indexOf(variant)].holdsFor(work);
    if (const auto* reduction = record.as<module::GpuReduction>())
        return canReduce(*reduction, work);
    return !record.as<module::GpuPlaneReduction>() || canReducePlane(work);
}

bool GridPlanner::suits(Variant variant, const Work& work) const {
    const module::GpuVariant& next = plan_.variants[indexOf(variant) + 1];
    if (const auto* tiles = recordOf(variant).as<GpuTiles>())
        return tilesPay(*tiles, !next.as<GpuTiles>(), work);
    const auto* runs = recordOf(variant).as<module::GpuReduction>();
    const auto* plane = next.as<module::GpuPlaneReduction>();
    return !runs || !plane || runsBeatPlane(*runs, *plane, work) || !canReducePlane(work);
}

/// Tiles pay if they make enough groups to fill the GPU, and few of their positions are idle.
/// `isLast` says that no other tiling follows.
bool GridPlanner::tilesPay(const GpuTiles& tiles, bool isLast, const Work& work) const {
    const LaunchHeader& box = work.header;
    if (box.positionCount() <= plan_.groupSize) return false;
    const auto& spreads = tiles.grid.spreads;
    const std::array<int, 2> bits = threadBitsFor(tiles.grid, false, box);
    int64_t groups = int64_t{box.spanOf(2)} * box.spanOf(3);
    for (int dimension = 0; dimension < 2; ++dimension)
        groups *= divideRoundingUp(box.spanOf(dimension),
                                   int64_t{spreads[dimension].count()} << bits[dimension]);
    // Tiles mean fewer groups, and a large GPU has over a hundred processors to keep busy. Staging
    // pays even if it leaves some idle.
    const int64_t fewestGroups = !tiles.isStaged          ? 64
                                 : isLast                 ? 4
                                 : spreads[1].count() > 1 ? 128
                                                          : 512;
    const int64_t places = groups * plan_.groupSize * spreads[0].count() * spreads[1].count();
    const int mostWaste = tiles.isStaged && isLast ? 4 : 2;
    return groups >= fewestGroups && places < mostWaste * box.positionCount() &&
           windowsAreAligned(tiles, work);
}

void GridPlanner::planMap(Variant variant, const Work& work, const Launcher& run) const {
    const LaunchHeader& box = work.header;
    const module::GpuVariant& record = recordOf(variant);
    if (const auto* groups = record.as<module::GpuGroups>())
        return run({variant, box, {countGroups(groups->shape, box), 1, 1}, groups->shape.size});

    const auto* positions = record.as<GpuPositions>();
    const ThreadGrid& grid = positions ? positions->grid : std::get<GpuTiles>(record.schedule).grid;
    const bool isPlane = positions && positions->isPlane;
    ThreadGrid::Parameters parameters{.threadBits = threadBitsFor(grid, positions && !isPlane, box),
                                      .isAligned = isAligned(grid, work)};
    const auto [xBits, yBits] = parameters.threadBits;
    const int64_t width = int64_t{grid.spreads[0].count()} << xBits;
    const int64_t height = int64_t{grid.spreads[1].count()} << yBits;
    const int64_t depth = plan_.groupSize >> (xBits + yBits);
    Launch launch{.variant = variant, .header = box, .groupSize = plan_.groupSize};
    const auto runRows = [&](int64_t rows, int64_t layers) {
        launch.grid = {divideRoundingUp(box.spanOf(0), width), divideRoundingUp(rows, height),
                       layers};
        launch.setParameters(parameters);
        run(launch);
    };
    if (isPlane && box.spanOf(1) <= maxGroups * height) return runRows(box.spanOf(1), 1);

    // A call that passes the grid's limits is cut into several launches.
    const auto forEachPiece = [&](int dimension, int64_t limit, const auto& body) {
        for (int64_t first = box.first[dimension]; first < box.end[dimension]; first += limit) {
            const int64_t count = std::min(limit, box.end[dimension] - first);
            launch.header.first[dimension] = static_cast<int32_t>(first);
            launch.header.end[dimension] = static_cast<int32_t>(first + count);
            body(count);
        }
    };
    const int64_t depthGroups = std::min(divideRoundingUp(box.spanOf(2), depth), maxGroups);
    forEachPiece(3, maxGroups / depthGroups, [&](int64_t volumes) {
        forEachPiece(2, depthGroups * depth, [&](int64_t planes) {
            parameters.depthGroups = static_cast<int32_t>(divideRoundingUp(planes, depth));
            parameters.depthReciprocal = (int64_t{1} << 32) / parameters.depthGroups + 1;
            forEachPiece(1, maxGroups * height,
                         [&](int64_t rows) { runRows(rows, parameters.depthGroups * volumes); });
        });
    });
}

Launch GridPlanner::planReductionPass(Variant variant, const Work& work) const {
    Launch launch{.variant = variant, .header = work.header, .groupSize = plan_.groupSize};
    if (const auto* plane = recordOf(variant).as<module::GpuPlaneReduction>())
        planReduction(launch, *plane, work);
    else
        planReduction(launch, std::get<module::GpuReduction>(recordOf(variant).schedule), work);
    return launch;
}

} // namespace brook::gpu
