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

void emitMap(Binder& binder, const GridPlanner& planner, Variant variant) {
    const Tiling tiling = planner.tilingOf(variant);
    const ThreadPlace place = placeThread(binder, variant, tiling, planner.target());
    if (variant == Variant::General || variant == Variant::Plane)
        binder.builder().ifThen(place.isInside,
                                [&] { runAt(binder, variant == Variant::General, place.start); });
    else
        emitTile(binder, planner.tiles(), tiling, place);
}

passes::Target passTargetOf(const Target& target) {
    const bool isCuda = target.language == Language::Cuda;
    return {.name = isCuda ? "cuda" : "opencl",
            .arithmetic = {.hasMinMax = isCuda, .hasAtomicFloatSum = isCuda, .hasWarps = isCuda},
            .groupUnrolling = target.emulatesThreads ? 0 : 8192,
            .emulatesThreads = target.emulatesThreads};
}

} // namespace

Entry mapToThreads(const GridPlanner& planner, Variant variant) {
    const Kernel& kernel = planner.kernel();
    const Target& target = planner.target();
    const passes::Target forPasses = passTargetOf(target);
    Binder binder(passes::prepareForMapping(kernel, forPasses), AccessWidth::Aligned16,
                  forPasses.arithmetic);
    if (variant == Variant::ReducePlane)
        emitPlaneReduction(binder, target);
    else if (kernel.isReduction())
        emitReductionStage(binder, variant, planner.traits(), target);
    else if (variant == Variant::Grouped)
        emitGroup(binder);
    else
        emitMap(binder, planner, variant);
    Entry entry = binder.finish(variant);
    entry.groupSize = variant == Variant::Grouped ? kernel.groupSize : target.groupSize;
    entry.sharesProcessor = (variant == Variant::Tiles || variant == Variant::OtherTiles) &&
                            planner.tilingOf(variant).stages();
    entry.function = passes::finishEntry(std::move(entry.function), entry.name,
                                         entry.isBufferReadOnly, kernel, forPasses);
    return entry;
}

} // namespace brook::gpu
