#include "graph/rows.h"

#include "graph/admission.h"
#include "graph/links.h"
#include "launch/resizing.h"
#include "passes/fuse_rows.h"

#include <ranges>

namespace brook::runtime::graph {
namespace {

/// Whether an input needs no more than repeating, with its dimensions paired from the slowest.
bool pairsPlainly(const Box& input, const Node& node) {
    return pairsSlowestDimensions(node, input) &&
           onlyRepeats(shifted(input.extents, node.rank - input.rank, 1), node.extents);
}

} // namespace

bool fitsRows(const Node& node, const RowShape& rows) {
    if (node.whyAlone() || node.kernel.traits.usesIndexOf) return false;
    if (node.blocks ? !node.keepsRows || !rows.isAll(node)
                    : !rows.isAll(node) && !rows.isOneForEachRow(node.rank, node.extents))
        return false;
    for (int index = 0; index < node.parameterCount(); ++index)
        if (node.parameter(index).isElementwise() && !pairsPlainly(node.bindings[index].box, node))
            return false;
    return true;
}

bool RowShape::isOneForEachRow(int otherRank, const Extents& other) const {
    return otherRank <= rank &&
           shifted(other, rank - otherRank, 1) == Extents{1, extents[1], extents[2], extents[3]};
}

bool mayJoinRows(const Call& call, const codegen::LaunchHeader& blocks) {
    constexpr int shortestRow = 8;
    const Box& all = *call.box(call.largestInput());
    const Box& results = *call.box(call.kernel().ir.resultParameter());
    return all.rank > 1 && blocks.block == Extents{all.extents[0], 1, 1, 1} &&
           blocks.length >= shortestRow && blocks.length <= passes::longestFusedRow &&
           RowShape{all.rank, all.extents}.isOneForEachRow(results.rank, results.extents);
}

const char* whyNotInRows(const Node& reader, int parameter, const RowShape& rows) {
    const Binding& binding = reader.bindings[parameter];
    const Node& producer = *binding.producer();
    for (const Node* node : {&producer, &reader}) {
        if (node->whyNoTiles) return node->whyNoTiles;
        if (!fitsRows(*node, rows)) return "it cannot run row by row with the calls around it";
    }
    if (const char* why = whyNotPassed(reader, parameter, FusionMethod::OneKernel)) return why;
    if (!reader.parameter(parameter).isElementwise()) return "its output is gathered";
    return binding.box == producer.bindings[binding.read->parameter].box
               ? nullptr
               : "its output is read in another shape";
}

std::optional<RowShape> rowsOf(const Node& root, const Nodes& nodes) {
    for (const Node& reduction : nodes | std::views::reverse) {
        if (!reduction.keepsRows || reduction.number >= root.number) continue;
        const RowShape rows{reduction.rank, reduction.extents};
        if (hasLink(
                root, nodes,
                [&](const Node& node, int index) { return !whyNotInRows(node, index, rows); },
                [&](const Node& node, int /*index*/) { return rows.isAll(node); },
                [](const Node& node, int index, bool feedsRows) {
                    return feedsRows && node.bindings[index].producer()->blocks;
                }))
            return rows;
    }
    return std::nullopt;
}

} // namespace brook::runtime::graph
