#include "codegen/cpu/task_plan.h"

#include <algorithm>

namespace brook::codegen {
namespace {

using module::CpuColumnReduction;
using module::CpuGroups;
using module::CpuNarrowRows;
using module::CpuPickedRows;
using module::CpuRowWalks;
using module::CpuRunReduction;
using module::CpuScalar;
using module::CpuStrips;
using module::CpuTiles;

int64_t bytesWalkedBy(const CpuStrips& strips, const Work& work) {
    int64_t bytes = 0;
    for (const CpuStrips::Array& array : strips.arrays)
        bytes += productOf(work.viewAt(array.viewOffset).extents) * array.elementBytes;
    return bytes;
}

} // namespace

TaskPlanner::TaskPlanner(const module::CpuPlan& plan, const module::Traits& traits, int threads,
                         int prefetchBytes)
    : Planner(plan.variants.size(), traits), variants_(plan.variants), cost_(traits.cost),
      threads_(threads), prefetchBytes_(prefetchBytes) {
    for (const module::CpuVariant& variant : variants_) {
        const auto* tiles = variant.as<CpuTiles>();
        guards_.push_back(tiles ? GuardCheck(tiles->guards) : GuardCheck());
    }
}

const char* TaskPlanner::obstacleTo(Variant variant, const Work& work) const {
    const auto assumptionsHold = [&](const auto& schedule) {
        if constexpr (requires { schedule.assumptions; })
            return holdFor(schedule.assumptions, work);
        return true;
    };
    if (!std::visit(assumptionsHold, recordOf(variant).schedule)) return obstacles::assumptions;
    if (const auto* picked = recordOf(variant).as<CpuPickedRows>()) {
        const auto repeats = [&](int view) { return work.viewAt(view).strides[0] == 0; };
        if (work.resizes) return obstacles::resizes;
        return std::ranges::all_of(picked->pickers, repeats)
                   ? nullptr
                   : "an input that picks an array's row differs along x";
    }
    const auto* tiles = recordOf(variant).as<CpuTiles>();
    if (!tiles) return nullptr;
    if (!tiles->mayResize && work.resizes) return obstacles::resizes;
    return guards_[indexOf(variant)].holdsFor(work) ? nullptr : obstacles::guards;
}

bool TaskPlanner::suits(Variant variant, const Work& work) const {
    const module::CpuVariant& record = recordOf(variant);
    const LaunchHeader& box = work.header;
    if (const auto* narrow = record.as<CpuNarrowRows>())
        return box.spanOf(0) <= narrow->widestRow && box.positionCount() > box.spanOf(0);
    if (const auto* tiles = record.as<CpuTiles>()) return box.spanOf(1) > tiles->rows / 2;
    if (const auto* scalar = record.as<CpuScalar>()) return scalar->isLikelyFaster;
    if (const auto* walks = record.as<CpuRowWalks>())
        return box.spanOf(0) >= walks->grain && box.positionCount() >= walks->grain * threads_ / 2;
    // Smaller arrays stay in a core's own cache, where the order of the loads matters little.
    constexpr int64_t largeArrays = 1 << 20;
    if (const auto* strips = record.as<CpuStrips>())
        return box.spanOf(0) >= 2 * strips->grain && bytesWalkedBy(*strips, work) > largeArrays;
    constexpr int longRow = 32;
    return !record.as<CpuRunReduction>() || box.block[0] >= std::min(longRow, box.results[0]);
}

bool TaskPlanner::mayWin(Variant variant, const Work& work) const {
    const module::CpuVariant& record = recordOf(variant);
    const LaunchHeader& box = work.header;
    // The rules of `suits` are rough, but not by more than this factor.
    constexpr int doubt = 4;
    if (const auto* narrow = record.as<CpuNarrowRows>())
        return box.spanOf(0) <= doubt * narrow->widestRow && box.positionCount() > box.spanOf(0);
    if (const auto* strips = record.as<CpuStrips>()) return box.spanOf(0) >= strips->grain;
    if (record.as<CpuTiles>()) return suits(variant, work) || box.positionCount() == box.spanOf(0);
    if (record.as<CpuRunReduction>())
        return doubt * int64_t{box.block[0]} >= std::min(wholeVectors / 2, box.results[0]);
    if (record.as<CpuColumnReduction>())
        return box.results[0] > 1 && box.block[0] <= doubt * wholeVectors / 2;
    return true;
}

void TaskPlanner::planMap(Variant variant, const Work& work, const Launcher& run) const {
    const module::CpuVariant& record = recordOf(variant);
    Launch launch{.variant = variant, .header = work.header, .itemCost = cost_};
    launch.grid[0] = work.header.positionCount();
    const auto chooseStores = [&](std::span<const module::CpuOutput> outputs) {
        launch.setParameters(module::CpuStoreParameters{bypassesCaches(outputs, work)});
    };
    if (const auto* rows = record.as<module::CpuRows>()) {
        launch.grain = rows->grain;
        chooseStores(rows->outputs);
    } else if (const auto* narrow = record.as<CpuNarrowRows>()) {
        launch.grain = narrow->grain;
    } else if (const auto* walks = record.as<CpuRowWalks>()) {
        launch.grain = walks->grain;
    } else if (const auto* picked = record.as<CpuPickedRows>()) {
        launch.grain = picked->grain;
        launch.setParameters(CpuPickedRows::Parameters{prefetchBytes_});
    } else if (const auto* strips = record.as<CpuStrips>()) {
        launch.grain =
            std::clamp<int64_t>(launch.grid[0] / threads_ / strips->grain * strips->grain,
                                strips->grain, strips->width);
    } else if (const auto* tiles = record.as<CpuTiles>()) {
        planTiles(launch, *tiles, work);
    } else if (const auto* groups = record.as<CpuGroups>()) {
        chooseStores(groups->outputs);
        launch.grid[0] = countGroups(groups->shape, work.header);
        launch.itemCost *= groups->weight;
    }
    run(launch);
}

// Such a store does not read its line first, which is no saving if a load has just done that.
bool TaskPlanner::bypassesCaches(std::span<const module::CpuOutput> outputs, const Work& work) {
    constexpr int64_t largestCache = int64_t{64} << 20;
    int64_t bytes = 0;
    for (const module::CpuOutput& output : outputs)
        bytes += productOf(work.viewAt(output.viewOffset).extents) * output.elementBytes;
    return bytes >= largestCache && !work.writesInPlace && !work.staysInCache;
}

// Halves the blocks, first in height, until each thread has several.
void TaskPlanner::planTiles(Launch& launch, const CpuTiles& tiles, const Work& work) const {
    constexpr int blocksPerThread = 8;
    CpuTiles::Parameters parameters{.bypassesCaches = bypassesCaches(tiles.outputs, work),
                                    .block = tiles.block};
    Extents& block = parameters.block;
    while (true) {
        for (int dimension = 0; dimension < ir::maxRank; ++dimension)
            parameters.blockCounts[dimension] = static_cast<int32_t>(
                divideRoundingUp(launch.header.spanOf(dimension), block[dimension]));
        launch.grid[0] = productOf(parameters.blockCounts);
        const bool isTall = block[1] > tiles.rows;
        if (threads_ == 1 || work.isSerial || launch.grid[0] >= blocksPerThread * threads_ ||
            (!isTall && block[0] <= tiles.grain))
            break;
        block[isTall ? 1 : 0] /= 2;
    }
    launch.setParameters(parameters);
    launch.itemCost *= divideRoundingUp(launch.header.positionCount(), launch.grid[0]);
}

Launch TaskPlanner::planReductionPass(Variant variant, const Work& work) const {
    Launch launch{.variant = variant, .header = work.header};
    LaunchHeader& header = launch.header;
    if (const auto* runs = recordOf(variant).as<CpuRunReduction>()) {
        launch.setParameters(
            CpuRunReduction::Parameters{.prefetchBytes = prefetchBytes_,
                                        .isDense = work.inputsAreDense && header.blocksAreRuns()});
        header.chunks = divideRoundingUp(header.length, runs->valuesPerChunk);
        launch.grid[0] = header.resultCount * header.chunks;
    } else {
        const auto& columns = std::get<CpuColumnReduction>(recordOf(variant).schedule);
        const int64_t rowLength = columns.readsPartials ? header.resultCount : header.results[0];
        header.chunks = divideRoundingUp(header.length, columns.valuesPerChunk);
        launch.grid[0] = divideRoundingUp(rowLength, columns.resultsPerItem) * header.chunks *
                         (header.resultCount / rowLength);
    }
    launch.itemCost = divideRoundingUp(header.resultCount * header.length, launch.grid[0]) * cost_;
    return launch;
}

Sweep TaskPlanner::sweepOf(const Launch& launch) const {
    const auto* runs = recordOf(launch.variant).as<CpuRunReduction>();
    const auto* columns = recordOf(launch.variant).as<CpuColumnReduction>();
    const LaunchHeader& header = launch.header;
    const int64_t items = launch.grid[0];
    const int64_t positions = header.resultCount * header.length;
    if (header.blocksAreRuns()) {
        if (runs)
            return {1, std::min<int64_t>(runs->valuesPerChunk, header.length), header.chunks,
                    header.length};
        if (header.resultCount == header.results[0] && header.chunks == 1)
            return {1, columns->resultsPerItem * header.length, items, positions};
    }
    const int64_t rowsOfResults = header.resultCount / header.results[0];
    if (header.length != int64_t{header.block[0]} * header.block[1])
        return {items, positions, 1, positions};
    const int64_t band = positions / rowsOfResults;
    if (runs || header.block[0] > 1) return {items / rowsOfResults, band, 1, band};
    return {items / rowsOfResults / header.chunks,
            std::min(band, int64_t{columns->valuesPerChunk} * header.results[0]), header.chunks,
            band};
}

} // namespace brook::codegen
