#include "codegen/gpu/map_to_threads.h"

#include "codegen/gpu/accumulate_on_threads.h"
#include "codegen/gpu/grid_plan.h"
#include "codegen/gpu/group_on_threads.h"
#include "codegen/gpu/reduce_on_threads.h"
#include "codegen/gpu/reduce_slots.h"
#include "codegen/gpu/tile_on_threads.h"
#include "passes/pipeline.h"

namespace brook::gpu {
namespace {

using namespace ir;
using namespace codegen;

void emitPositions(Binder& binder, const module::GpuPositions& schedule) {
    Builder& b = binder.builder();
    const ThreadPlace place =
        placeThread(binder, schedule.grid, launchedGroup(b), schedule.isPlane);
    b.ifThen(place.isInside, [&] {
        forEachPlane(binder, place.start, schedule.grid.spreads[2].run, [&](const Coordinates& at) {
            const ParameterValues inputs = loadInputsAt(binder, at, schedule.takesAnyCall);
            binder.storeOutputs(binder.evaluate(inputs, at, schedule.takesAnyCall), at);
        });
    });
}

/// Gives the most threads that a group may have.
int emitVariant(Binder& binder, const Schedules& schedules, Variant variant) {
    const module::GpuVariant& record = schedules.plan().variants[indexOf(variant)];
    if (const auto* positions = record.as<module::GpuPositions>()) {
        emitPositions(binder, *positions);
        return 1 << positions->grid.groupBits;
    }
    if (const auto* tiles = record.as<module::GpuTiles>()) {
        emitTile(binder, schedules.tiles(), schedules.tiles().tilings[indexOf(variant)],
                 placeThread(binder, tiles->grid, launchedGroup(binder.builder())));
        return 1 << tiles->grid.groupBits;
    }
    if (const auto* accumulation = record.as<module::GpuAccumulation>())
        emitAccumulation(binder, *accumulation);
    else if (const auto* slots = record.as<module::GpuSlotReduction>())
        emitSlotReduction(binder, *slots, schedules.target());
    else if (const auto* reduction = record.as<module::GpuReduction>())
        emitReductionStage(binder, *reduction, schedules.traits(), schedules.target());
    else
        emitGroup(binder);
    return binder.kernel().groupSize > 0 ? binder.kernel().groupSize : schedules.target().groupSize;
}

passes::Target passTargetOf(const Target& target) {
    const bool isCuda = target.language == Language::Cuda;
    return {.name = isCuda ? "cuda" : "opencl",
            .arithmetic = {.hasMinMax = isCuda,
                           .hasAtomicFloatSum = isCuda,
                           .hasWarps = isCuda,
                           .hasHalves = isCuda,
                           .convertsFloatsSafely = isCuda,
                           .clampsAboveFirst = isCuda},
            .groupUnrolling = target.emulatesThreads ? 0 : 8192,
            .emulatesThreads = target.emulatesThreads};
}

/// The launches that the variant starts the known call with.
std::vector<Launch> launchesOf(const Schedules& schedules, Variant variant) {
    const GridPlanner planner(schedules.plan(), schedules.traits(), schedules.target().processors);
    const Work work = schedules.known()->work();
    if (schedules.kernel().isReduction()) return {planner.planReductionPass(variant, work)};
    std::vector<Launch> launches;
    planner.planMap(variant, work, [&](const Launch& launch) { launches.push_back(launch); });
    return launches;
}

} // namespace

Entry mapToThreads(const Schedules& schedules, Variant variant) {
    passes::Target forPasses = passTargetOf(schedules.target());
    std::optional<KnownCall> known;
    if (schedules.known()) {
        known = *schedules.known();
        if (const std::vector<Launch> launches = launchesOf(schedules, variant);
            launches.size() == 1) {
            known->learn(launches[0]);
            forPasses.grid = {launches[0].groupSize, launches[0].grid};
        }
    }
    const Kernel& kernel = schedules.kernelOf(variant);
    const module::GpuVariant& record = schedules.plan().variants[indexOf(variant)];
    Binder binder(passes::prepareForMapping(kernel, forPasses), AccessWidth::Aligned16,
                  forPasses.arithmetic, known ? &*known : nullptr);
    const auto* positions = record.as<module::GpuPositions>();
    // Unstaged tiles share one 64-bit address among the points of a row, and are slower without.
    const auto* tiles = record.as<module::GpuTiles>();
    if (known ? !known->work().isHuge && (!tiles || tiles->isStaged)
              : record.as<module::GpuAccumulation>() || (positions && !positions->takesAnyCall))
        binder.addressByInts();
    if (positions && positions->startsAtViews) binder.ignoreOffsets();
    const int groupSize = emitVariant(binder, schedules, variant);
    Entry entry = binder.finish(record.name);
    entry.groupSize = groupSize;
    entry.residentGroups = schedules.residentThreadsOf(variant) / groupSize;
    entry.function = passes::finishEntry(std::move(entry.function), entry.name,
                                         entry.isBufferReadOnly, kernel, forPasses);
    return entry;
}

} // namespace brook::gpu
