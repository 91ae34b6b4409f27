#include "codegen/gpu/map_to_threads.h"

#include "codegen/gpu/group_on_threads.h"
#include "codegen/gpu/reduce_on_threads.h"
#include "codegen/gpu/reduce_plane.h"
#include "codegen/gpu/tile_on_threads.h"
#include "passes/pipeline.h"

#include <algorithm>

namespace brook::gpu {
namespace {

using namespace ir;
using namespace codegen;

void runAt(Binder& binder, bool mayResize, const Coordinates& position) {
    const ParameterValues inputs = binder.loadInputs([&](int parameter) {
        return binder.load(parameter, mayResize ? binder.locateResized(parameter, position)
                                                : binder.locate(parameter, position));
    });
    binder.storeOutputs(binder.evaluate(inputs, position, mayResize), position);
}

void emitMap(Binder& binder, const Schedules& schedules, Variant variant) {
    const module::GpuVariant& record = schedules.plan().variants[indexOf(variant)];
    const ThreadPlace place = placeThread(binder, record, schedules.target());
    if (const auto* positions = record.as<module::GpuPositions>())
        binder.builder().ifThen(place.isInside,
                                [&] { runAt(binder, !positions->isPlane, place.start); });
    else
        emitTile(binder, schedules.tiles(), schedules.tiles().tilings[indexOf(variant)], place);
}

passes::Target passTargetOf(const Target& target) {
    const bool isCuda = target.language == Language::Cuda;
    return {.name = isCuda ? "cuda" : "opencl",
            .arithmetic = {.hasMinMax = isCuda, .hasAtomicFloatSum = isCuda, .hasWarps = isCuda},
            .groupUnrolling = target.emulatesThreads ? 0 : 8192,
            .emulatesThreads = target.emulatesThreads};
}

} // namespace

Entry mapToThreads(const Schedules& schedules, Variant variant) {
    const Kernel& kernel = schedules.kernel();
    const Target& target = schedules.target();
    const passes::Target forPasses = passTargetOf(target);
    Binder binder(passes::prepareForMapping(kernel, forPasses), AccessWidth::Aligned16,
                  forPasses.arithmetic);
    const module::GpuVariant& record = schedules.plan().variants[indexOf(variant)];
    const auto* groups = record.as<module::GpuGroups>();
    if (record.as<module::GpuPlaneReduction>())
        emitPlaneReduction(binder, target);
    else if (const auto* reduction = record.as<module::GpuReduction>())
        emitReductionStage(binder, *reduction, schedules.traits(), target);
    else if (groups)
        emitGroup(binder);
    else
        emitMap(binder, schedules, variant);
    Entry entry = binder.finish(record.name);
    entry.groupSize = groups ? groups->shape.size : target.groupSize;
    const auto* tiles = record.as<module::GpuTiles>();
    entry.sharesProcessor = tiles && tiles->isStaged;
    entry.function = passes::finishEntry(std::move(entry.function), entry.name,
                                         entry.isBufferReadOnly, kernel, forPasses);
    return entry;
}

} // namespace brook::gpu
