#include "gpu/map_to_threads.h"

#include "gpu/grid_plan.h"
#include "gpu/group_on_threads.h"
#include "gpu/reduce_on_threads.h"
#include "ir/verify.h"
#include "passes/join_barriers.h"
#include "passes/simplify.h"

#include <algorithm>

namespace brook::gpu {
namespace {

using namespace ir;
using namespace mapping;

/// Unsigned, since the last group may reach past the highest int.
Coordinates offsetsOfThread(Binder& binder, Variant variant, const Target& target) {
    Builder& b = binder.builder();
    const auto special = [&](Op op, int index) {
        return b.convert(b.emitValue({.op = op, .index = index}, Scalar::I32), Scalar::U32);
    };
    const auto constant = [&](int value) { return b.constant(Scalar::U32, value); };
    Value thread = special(Op::Lane, 0);
    Value threadsLeft = constant(target.groupSize);
    Coordinates offsets;
    offsets.fill(constant(0));
    for (int dimension = 0; dimension < 2; ++dimension) {
        const Value bits = binder.argument(BROOK_HEADER(threadBits) + 4 * dimension, Scalar::U32);
        const Value count = b.binary(Op::Shl, constant(1), bits);
        const Value inGroup = b.bitAnd(thread, b.sub(count, constant(1)));
        offsets[dimension] = b.add(b.binary(Op::Shl, special(Op::Group, dimension), bits), inGroup);
        thread = b.binary(Op::Shr, thread, bits);
        threadsLeft = b.binary(Op::Shr, threadsLeft, bits);
    }
    if (variant == Variant::Wide) offsets[0] = b.mul(offsets[0], constant(wideFactor));
    if (variant != Variant::General) return offsets;
    // The grid's third dimension holds both z and w.
    const Value group = special(Op::Group, 2);
    const Value reciprocal = binder.argument(BROOK_HEADER(depthReciprocal), Scalar::U64);
    offsets[3] =
        b.convert(b.shr(b.mul(b.convert(group, Scalar::U64), reciprocal), 32), Scalar::U32);
    const Value depthGroups = binder.argument(BROOK_HEADER(depthGroups), Scalar::U32);
    offsets[2] = b.add(b.mul(b.sub(group, b.mul(offsets[3], depthGroups)), threadsLeft), thread);
    return offsets;
}

void runAt(Binder& binder, Variant variant, const Coordinates& position) {
    Builder& b = binder.builder();
    const bool mayResize = variant == Variant::General;
    const int count = variant == Variant::Wide ? wideFactor : 1;
    const ParameterValues inputs = binder.loadInputs([&](int parameter) {
        const Address address = mayResize ? binder.locateResized(parameter, position)
                                          : binder.locate(parameter, position);
        return binder.load(parameter, address, count);
    });
    ParameterValues outputs(inputs.size());
    for (int element = 0; element < count; ++element) {
        Coordinates here = position;
        here[0] = b.add(position[0], b.i32(element));
        const ParameterValues written =
            binder.evaluate(elementOf(inputs, element, count), here, mayResize);
        for (size_t parameter = 0; parameter < outputs.size(); ++parameter)
            std::ranges::copy(written[parameter], std::back_inserter(outputs[parameter]));
    }
    binder.storeOutputs(outputs, position);
}

void emitMap(Binder& binder, Variant variant, const Target& target) {
    Builder& b = binder.builder();
    const Coordinates offsets = offsetsOfThread(binder, variant, target);
    const Coordinates first = binder.coordinatesAt(BROOK_HEADER(first));
    const Coordinates end = binder.coordinatesAt(BROOK_HEADER(end));
    Coordinates position;
    position.fill(b.i32(0));
    Value isInside = b.boolean(true);
    for (int dimension = 0; dimension < (variant == Variant::General ? maxRank : 2); ++dimension) {
        const Value coordinate =
            b.add(b.convert(first[dimension], Scalar::U32), offsets[dimension]);
        isInside = b.bitAnd(isInside, b.lt(coordinate, b.convert(end[dimension], Scalar::U32)));
        position[dimension] = b.convert(coordinate, Scalar::I32);
    }
    b.ifThen(isInside, [&] { runAt(binder, variant, position); });
}

std::string printed(const Kernel& kernel, Variant variant, const Target& target) {
    const Entry entry = mapToThreads(kernel, variant, target);
    return emit::printEntry(entry, {.language = target.language,

                                    .argumentsInMemory = target.passesArgumentsInMemory(
                                        entry.argumentBytes, entry.isBufferReadOnly.size())});
}

} // namespace

Entry mapToThreads(const Kernel& kernel, Variant variant, const Target& target) {
    Binder binder(kernel, AccessWidth::Aligned16,
                  {.hasMinMax = target.language == emit::Language::Cuda});
    if (kernel.isReduction())
        emitReductionPass(binder, variant, Traits(kernel), target);
    else if (variant == Variant::Grouped)
        emitGroup(binder);
    else
        emitMap(binder, variant, target);
    Entry entry = binder.finish(variant);
    entry.groupSize = variant == Variant::Grouped ? kernel.groupSize : target.groupSize;
    entry.function = passes::simplify(entry.function);
    if (target.emulatesThreads) passes::sealBarrierRegions(entry.function);
    verify(entry.function, {}, "mapping to threads");
    return entry;
}

std::string sourceOf(const Kernel& kernel, Variant variant, const Target& target) {
    return emit::preludeOf(target.language, kernel.fastMath) + printed(kernel, variant, target);
}

std::string sourceOf(std::span<const Kernel> kernels, const Target& target) {
    std::string source = emit::preludeOf(target.language, !kernels.empty() && kernels[0].fastMath);
    for (const Kernel& kernel : kernels)
        for (const Variant variant : variantsOf(kernel, Traits(kernel)))
            source += printed(kernel, variant, target);
    return source;
}

} // namespace brook::gpu
