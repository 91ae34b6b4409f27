#include "codegen/gpu/grid_plan.h"

#include "codegen/gpu/reduction_plan.h"
#include "codegen/gpu/target.h"

#include <algorithm>

namespace brook::gpu {

using namespace codegen;
using module::GpuAccumulation;
using module::GpuPositions;
using module::GpuRaggedLoop;
using module::GpuSlotReduction;
using module::GpuTiles;
using module::ThreadGrid;

namespace {

/// CUDA's limit on the groups along y and z, which OpenCL drivers for the same cards share.
constexpr int64_t maxGroups = 65535;
/// CUDA allows a group 64 threads along z.
constexpr int mostDepthBits = 6;

constexpr const char* streamIsHuge = "a stream has 2^30 elements or more";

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

/// The elements of the arrays that have private copies.
int64_t privateElementsOf(const GpuAccumulation& schedule, const Work& work) {
    int64_t elements = 0;
    for (const auto [offset, capacity] : schedule.arrays)
        if (const int64_t count = productOf(work.viewAt(offset).extents); count <= capacity)
            elements += count;
    return elements;
}

} // namespace

GridPlanner::GridPlanner(module::GpuPlan plan, const module::Traits& traits, int processors)
    : Planner(plan.variants.size(), traits), plan_(std::move(plan)), processors_(processors) {
    for (const module::GpuVariant& variant : plan_.variants) {
        const auto* tiles = variant.as<GpuTiles>();
        guards_.push_back(tiles ? GuardCheck(tiles->guards) : GuardCheck());
    }
}

GridPlanner::ThreadBits GridPlanner::threadBitsFor(const ThreadGrid& grid,
                                                   const LaunchHeader& box) const {
    int groupBits = grid.groupBits;
    if (grid.isFixed) return {grid.xBits, groupBits - grid.xBits, 0};
    // A group runs on one processor, so few large groups would leave the others idle.
    constexpr int warpBits = 5;
    while (grid.mayShrink && groupBits > warpBits &&
           box.positionCount() >> groupBits < 2 * processors_)
        --groupBits;
    const auto wanted = [&](int dimension) {
        return bitsFor(divideRoundingUp(box.spanOf(dimension), grid.spreads[dimension].count()),
                       groupBits);
    };
    const int xBits = std::min(wanted(0), std::max(grid.xBits, groupBits - wanted(1)));
    const int yBits = std::min(grid.fillsDepth ? wanted(1) : groupBits, groupBits - xBits);
    return {xBits, yBits,
            std::min(groupBits - xBits - yBits, grid.isBox ? mostDepthBits : INT32_MAX)};
}

GridPlanner::Cover GridPlanner::coverOf(const ThreadGrid& grid, const LaunchHeader& box) const {
    const ThreadBits bits = threadBitsFor(grid, box);
    Cover cover{box.spanOf(3), box.spanOf(3)};
    for (int dimension = 0; dimension < std::ssize(bits); ++dimension) {
        const int64_t span = int64_t{grid.spreads[dimension].count()} << bits[dimension];
        const int64_t groups = divideRoundingUp(box.spanOf(dimension), span);
        cover = {cover.groups * groups, cover.places * groups * span};
    }
    return cover;
}

const char* GridPlanner::obstacleTo(Variant variant, const Work& work) const {
    const module::GpuVariant& record = recordOf(variant);
    if (const auto* positions = record.as<GpuPositions>()) {
        if (positions->takesAnyCall) return nullptr;
        if (work.resizes) return obstacles::resizes;
        if (work.isHuge) return streamIsHuge;
        if (positions->isPlane && (work.header.end[2] > 1 || work.header.end[3] > 1))
            return "the call has more than two dimensions";
        return holdFor(positions->assumptions, work) ? nullptr : obstacles::assumptions;
    }
    if (const auto* tiles = record.as<GpuTiles>()) {
        if (work.resizes) return obstacles::resizes;
        if (!tiles->isStaged && !isAligned(tiles->grid, work))
            return "rows do not start at multiples of 16 bytes";
        if (!holdFor(tiles->assumptions, work)) return obstacles::assumptions;
        return guards_[indexOf(variant)].holdsFor(work) ? nullptr : obstacles::guards;
    }
    if (record.as<GpuAccumulation>())
        return work.resizes ? obstacles::resizes : work.isHuge ? streamIsHuge : nullptr;
    if (const auto* ragged = record.as<GpuRaggedLoop>())
        return work.header.positionCount() / ragged->groupSize < INT32_MAX
                   ? nullptr
                   : "the call is too large";
    if (const auto* reduction = record.as<module::GpuReduction>())
        return canReduce(*reduction, work)
                   ? nullptr
                   : "a result's values do not lie one after another in every input";
    const auto* slots = record.as<GpuSlotReduction>();
    if (!slots || canReduce(*slots, work)) return nullptr;
    return work.resizes ? obstacles::resizes : "of the call's shapes";
}

bool GridPlanner::suits(Variant variant, const Work& work) const {
    const module::GpuVariant& record = recordOf(variant);
    const module::GpuVariant& next = plan_.variants[indexOf(variant) + 1];
    const int64_t count = work.header.positionCount();
    if (const auto* tiles = record.as<GpuTiles>())
        return tilesPay(*tiles, !next.as<GpuTiles>(), work);
    if (const auto* positions = record.as<GpuPositions>()) {
        // With more threads than this on each processor, some always have work.
        constexpr int64_t enoughThreads = 512;
        if (positions->grid.spreads[2].run > 1) {
            const Cover cover = coverOf(positions->grid, work.header);
            return cover.groups >= 16 * processors_ && cover.places < 2 * count;
        }
        // Checking the assumptions would take the host longer than it saves the device.
        if (count <= plan_.groupSize && !positions->assumptions.empty())
            return positions->batchesLoads;
        return !positions->batchesLoads || positions->isRagged ||
               count < enoughThreads * processors_;
    }
    if (const auto* accumulation = record.as<GpuAccumulation>()) {
        // Emptying a copy and joining it costs about as much as so many atomics for each element.
        constexpr int64_t updatesOfElement = 16;
        constexpr int64_t fewestPositions = 1 << 14;
        const int64_t elements = privateElementsOf(*accumulation, work);
        return elements > 0 && count >= std::max(updatesOfElement * elements, fewestPositions);
    }
    if (const auto* ragged = record.as<GpuRaggedLoop>()) return ragged->rangesAdjoin;
    const auto* runs = record.as<module::GpuReduction>();
    const auto* slots = next.as<GpuSlotReduction>();
    return !runs || !slots || runsBeatPlane(*runs, *slots, work) || !canReduce(*slots, work);
}

bool GridPlanner::mayWin(Variant variant, const Work& work) const {
    const module::GpuVariant& record = recordOf(variant);
    if (const auto* tiles = record.as<GpuTiles>()) {
        constexpr int64_t mostWaste = 4;
        return coverOf(tiles->grid, work.header).places < mostWaste * work.header.positionCount();
    }
    if (const auto* accumulation = record.as<GpuAccumulation>())
        return privateElementsOf(*accumulation, work) > 0;
    // The variant before the general one does the same, with less to do.
    return variant != general() || indexOf(variant) == 0 ||
           !takes(static_cast<Variant>(indexOf(variant) - 1), work);
}

/// Tiles pay if they make enough groups to fill the GPU, and few of their positions are idle.
/// `isLast` says that no other tiling follows.
bool GridPlanner::tilesPay(const GpuTiles& tiles, bool isLast, const Work& work) const {
    const LaunchHeader& box = work.header;
    if (box.positionCount() <= plan_.groupSize) return false;
    const Cover cover = coverOf(tiles.grid, box);
    // Tiles mean fewer groups. Staging pays even if it leaves some processors idle.
    const int64_t nearlyAll = processors_ * 15 / 16;
    const int64_t fewestGroups = !tiles.isStaged                     ? nearlyAll / 2
                                 : isLast                            ? 4
                                 : tiles.grid.spreads[1].count() > 1 ? nearlyAll
                                                                     : 4 * nearlyAll;
    // One position a thread can run in smaller groups, on more processors.
    const auto* next = recordOf(general()).as<GpuPositions>();
    const bool isLine = tiles.grid.xBits == tiles.grid.groupBits;
    if (tiles.isStaged && isLine && next && next->grid.mayShrink && cover.groups < nearlyAll)
        return false;
    const int mostWaste = tiles.isStaged && isLast ? 4 : 2;
    return cover.groups >= fewestGroups && cover.places < mostWaste * box.positionCount() &&
           windowsAreAligned(tiles, work);
}

template <typename Run>
void GridPlanner::planGrid(Variant variant, const ThreadGrid& grid, bool isPlane, const Work& work,
                           const Run& run) const {
    const LaunchHeader& box = work.header;
    ThreadGrid::Parameters parameters{.threadBits = threadBitsFor(grid, box),
                                      .isAligned = isAligned(grid, work),
                                      .resizes = work.resizes};
    const auto [xBits, yBits, zBits] = parameters.threadBits;
    const int64_t width = int64_t{grid.spreads[0].count()} << xBits;
    const int64_t height = int64_t{grid.spreads[1].count()} << yBits;
    const int64_t depth = int64_t{grid.spreads[2].count()} << zBits;
    Launch launch{.variant = variant, .header = box, .groupSize = 1 << (xBits + yBits + zBits)};
    if (grid.isBox) launch.groupLayers = {1 << yBits, 1 << zBits};
    const auto runRows = [&](int64_t rows, int64_t layers) {
        launch.grid = {divideRoundingUp(box.spanOf(0), width), divideRoundingUp(rows, height),
                       layers};
        run(launch, parameters);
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

void GridPlanner::planAccumulation(Variant variant, const Work& work, const Launcher& run) const {
    const auto& schedule = std::get<GpuAccumulation>(recordOf(variant).schedule);
    // All run at once, and each has positions enough to pay for its copies.
    constexpr int64_t groupsOnProcessor = 8;
    const int64_t fewestPositions = 4 * (privateElementsOf(schedule, work) + plan_.groupSize);
    planGrid(variant, schedule.grid, false, work,
             [&](Launch launch, const ThreadGrid::Parameters& ofGrid) {
                 int64_t left = std::clamp<int64_t>(launch.header.positionCount() / fewestPositions,
                                                    1, groupsOnProcessor * processors_);
                 GpuAccumulation::Parameters parameters{ofGrid};
                 for (size_t dimension = 0; dimension < launch.grid.size(); ++dimension) {
                     int64_t& groups = launch.grid[dimension];
                     parameters.groups[dimension] = static_cast<int32_t>(groups);
                     groups = std::min(groups, left);
                     left /= groups;
                     parameters.launched[dimension] = static_cast<int32_t>(groups);
                 }
                 launch.setParameters(parameters);
                 run(launch);
             });
}

void GridPlanner::planMap(Variant variant, const Work& work, const Launcher& run) const {
    const module::GpuVariant& record = recordOf(variant);
    const auto runGroups = [&](const module::GroupShape& shape) {
        run({variant, work.header, {countGroups(shape, work.header), 1, 1}, shape.size});
    };
    const auto runGrid = [&](Launch& launch, const ThreadGrid::Parameters& parameters) {
        launch.setParameters(parameters);
        run(launch);
    };
    if (const auto* positions = record.as<GpuPositions>())
        planGrid(variant, positions->grid, positions->isPlane, work, runGrid);
    else if (const auto* tiles = record.as<GpuTiles>())
        planGrid(variant, tiles->grid, false, work, runGrid);
    else if (const auto* groups = record.as<module::GpuGroups>())
        runGroups(groups->shape);
    else if (const auto* ragged = record.as<GpuRaggedLoop>())
        runGroups({ragged->groupSize});
    else
        planAccumulation(variant, work, run);
}

Launch GridPlanner::planReductionPass(Variant variant, const Work& work) const {
    Launch launch{.variant = variant, .header = work.header, .groupSize = plan_.groupSize};
    if (const auto* slots = recordOf(variant).as<GpuSlotReduction>())
        planReduction(launch, *slots, work);
    else
        planReduction(launch, std::get<module::GpuReduction>(recordOf(variant).schedule), work);
    return launch;
}

} // namespace brook::gpu
