#include "graph/links.h"

#include "graph/rows.h"
#include "launch/resizing.h"

namespace brook::runtime::graph {
namespace {

constexpr const char* otherShape = "its output is read in another shape";
constexpr const char* heavyReader = "the call that reads it is too long, or has a long loop";

/// A call that takes a smaller share of a stream samples it, and does not resize it.
bool shrinks(const Node& reader, const Node& producer) {
    constexpr int64_t mostShrinking = 64;
    return reader.rank == producer.rank && reader.positionCount() < producer.positionCount() &&
           reader.positionCount() * mostShrinking >= producer.positionCount();
}

bool shrinksPendingValue(const Node& node) {
    for (int index = 0; index < node.parameterCount(); ++index)
        if (node.bindings[index].producer() && canPlace(node, index, node)) return true;
    return false;
}

} // namespace

bool pairsSlowestDimensions(const Node& node, const Box& input) {
    return input.rank <= node.rank &&
           shiftOfInput(input, node.rank, node.extents) == node.rank - input.rank;
}

bool isMovable(const Node& node) {
    for (int index = 0; index < node.parameterCount(); ++index)
        if (const Binding& binding = node.bindings[index];
            binding.read && node.parameter(index).isElementwise() && !node.hasShapeOf(binding.box))
            return false;
    return !node.kernel.traits.usesPosition;
}

bool canPlace(const Node& reader, int parameter, const Node& root) {
    const auto pairsEach = [](const Node& node, const Box& box) {
        return box.rank == node.rank && pairsSlowestDimensions(node, box);
    };
    const Binding& link = reader.bindings[parameter];
    const Node& producer = *link.producer();
    if (!shrinks(root, producer) || !producer.hasShapeOf(link.box)) return false;
    for (int index = 0; index < producer.parameterCount(); ++index)
        if (producer.parameter(index).isElementwise() &&
            !pairsEach(producer, producer.bindings[index].box))
            return false;
    return reader.parameter(parameter).isElementwise()
               ? pairsEach(reader, link.box)
               : reader.parameter(parameter).rank == producer.rank;
}

const char* whyNotPassed(const Node& reader, int parameter, FusionMethod method) {
    const Binding& binding = reader.bindings[parameter];
    const Node& producer = *binding.producer();
    if (!binding.readsWhole()) return "a domain of its output is read";
    if (method != FusionMethod::OneKernel) return nullptr;
    if (producer.kernel.ir.fastMath != reader.kernel.ir.fastMath)
        return "only one of the two has --fast-math";
    if (producer.parameter(binding.read->parameter).element.fields !=
        reader.parameter(parameter).element.fields)
        return "its output is read as another type";
    if (!reader.parameter(parameter).isElementwise() && !shrinks(reader, producer) &&
        shrinksPendingValue(producer))
        return "its output is cheaper to store than the larger stream that it shrinks";
    return nullptr;
}

const char* whyNotJoined(const Node& reader, int parameter, FusionMethod method, const Node* root) {
    const Binding& binding = reader.bindings[parameter];
    const Node& producer = *binding.producer();
    const bool isGathered = !reader.parameter(parameter).isElementwise();
    if (const char* why = producer.whyAlone()) return why;
    if (reader.whyAlone()) return heavyReader;
    if (producer.blocks) return "it is a reduction, whose result needs all of its input";
    if (reader.whyNoProducers) return reader.whyNoProducers;
    if (const char* why = whyNotPassed(reader, parameter, method)) return why;
    if (!isGathered && reader.hasShapeOf(binding.box)) return nullptr;
    if (method != FusionMethod::OneKernel) {
        const char* why = whyNotBanded(reader, parameter);
        return why ? why : "its output is gathered or resized, and its reader is not in a band";
    }
    if (!isGathered && reader.kernel.traits.usesIndexOf)
        return "its output is resized, and the call that reads it uses indexof";
    return isMovable(producer) || canPlace(reader, parameter, root ? *root : reader)
               ? nullptr
               : whyNotMovable;
}

const char* whyNotTiled(const Node& reader, int parameter, FusionMethod method) {
    const Binding& binding = reader.bindings[parameter];
    const Node& producer = *binding.producer();
    for (const Node* node : {&producer, &reader})
        if (node->whyNoTiles) return node->whyNoTiles;
    if (producer.blocks) return "it is a reduction, whose result needs all of its input";
    if (!producer.stencil) return "it cannot run in the tiles of the stencil that reads it";
    if (!reader.stencil) return "the call that reads it cannot run in tiles";
    if (const char* why = whyNotPassed(reader, parameter, method)) return why;
    if (!reader.hasShapeOf(producer) || !reader.hasShapeOf(binding.box) ||
        reader.parameter(parameter).element.size != binding.read->elementBytes)
        return otherShape;
    if (!reader.stencil->reaches[parameter])
        return "its output is gathered at places that are not near the position";
    return nullptr;
}

const char* whyNotBanded(const Node& reader, int parameter) {
    const Binding& binding = reader.bindings[parameter];
    const Node& producer = *binding.producer();
    for (const Node* node : {&producer, &reader}) {
        if (node->whyNoBands) return node->whyNoBands;
        if (node->whyNoTiles) return node->whyNoTiles;
        if (node->whyAlone() && !node->stencil)
            return node == &reader ? heavyReader : producer.whyAlone();
        if (node->blocks &&
            (node->kernel.traits.usesPosition || !fitsRows(*node, {node->rank, node->extents})))
            return "one of the two is a reduction that cannot run row by row";
    }
    if (const char* why = whyNotPassed(reader, parameter, FusionMethod::SmallBlocks)) return why;
    if (binding.box != producer.bindings[binding.read->parameter].box ||
        reader.parameter(parameter).element.size != binding.read->elementBytes)
        return otherShape;
    if (reader.parameter(parameter).isElementwise())
        return pairsSlowestDimensions(reader, binding.box) ? nullptr : otherShape;
    // Each row's reach is found by running the kernel's subscripts there.
    constexpr int mostRows = 1 << 16;
    const bool followsRows = reader.stencil && reader.stencil->followsSlowest[parameter] &&
                             reader.parameter(parameter).rank == reader.rank &&
                             binding.box.rank == reader.rank && rowCountOf(reader) <= mostRows;
    return followsRows ? nullptr : "the rows that are gathered do not follow from the reader's row";
}

} // namespace brook::runtime::graph
