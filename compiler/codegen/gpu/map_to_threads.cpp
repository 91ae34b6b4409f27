#include "codegen/gpu/map_to_threads.h"

#include "codegen/common/groups.h"
#include "codegen/gpu/group_on_threads.h"
#include "codegen/gpu/reduce_on_threads.h"
#include "codegen/gpu/reduce_plane.h"
#include "codegen/gpu/tile_on_threads.h"
#include "ir/verify.h"
#include "passes/join_barriers.h"
#include "passes/simplify.h"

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

std::string printed(const GridPlanner& planner, Variant variant) {
    const Entry entry = mapToThreads(planner, variant);
    return emit::printEntry(entry, planner.target().printOptionsFor(entry));
}

} // namespace

Entry mapToThreads(const GridPlanner& planner, Variant variant) {
    const Kernel& kernel = planner.kernel();
    const Target& target = planner.target();
    const bool isCuda = target.language == emit::Language::Cuda;
    const bool unrolls = variant == Variant::Grouped && !target.emulatesThreads;
    Binder binder(unrolls ? unrolledForGroups(kernel, 8192) : kernel, AccessWidth::Aligned16,
                  {.hasMinMax = isCuda, .hasAtomicFloatSum = isCuda, .hasWarps = isCuda});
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
    entry.function = passes::simplify(entry.function);
    if (target.emulatesThreads) passes::sealBarrierRegions(entry.function);
    verify(entry.function, {}, "mapping to threads");
    return entry;
}

std::string sourceOf(const GridPlanner& planner, Variant variant) {
    return emit::preludeOf(planner.target().language, planner.kernel().fastMath) +
           printed(planner, variant);
}

std::string sourceOf(std::span<const Kernel> kernels, const Target& target) {
    std::string source = emit::preludeOf(target.language, !kernels.empty() && kernels[0].fastMath);
    for (const Kernel& kernel : kernels) {
        const GridPlanner planner(kernel, target);
        for (const Variant variant : planner.variants()) source += printed(planner, variant);
    }
    return source;
}

} // namespace brook::gpu
