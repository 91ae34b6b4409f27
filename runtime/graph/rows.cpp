#include "graph/rows.h"

#include "base/options.h"
#include "graph/admission.h"
#include "graph/planner.h"
#include "launch/resizing.h"
#include "passes/fuse_rows.h"

#include <ranges>

namespace brook::runtime::graph {
namespace {

/// Whether an input needs no more than repeating, with its dimensions paired from the slowest.
bool pairsPlainly(const Box& input, const Node& node) {
    const int shift = node.rank - input.rank;
    return shift >= 0 && shiftOfInput(input, node.rank, node.extents) == shift &&
           onlyRepeats(shifted(input.extents, shift, 1), node.extents);
}

bool fitsRows(const Node& node, const RowShape& rows) {
    if (node.kernel.profile.costs().whyAlone || node.kernel.traits.usesIndexOf) return false;
    if (node.blocks ? node.isArriving || !rows.isAll(node)
                    : !rows.isAll(node) && !rows.isOneForEachRow(node.rank, node.extents))
        return false;
    for (int index = 0; index < node.parameterCount(); ++index)
        if (node.parameter(index).isElementwise() && !pairsPlainly(node.bindings[index].box, node))
            return false;
    return true;
}

} // namespace

bool RowShape::isOneForEachRow(int otherRank, const Extents& other) const {
    return otherRank <= rank &&
           shifted(other, rank - otherRank, 1) == Extents{1, extents[1], extents[2], extents[3]};
}

bool mayJoinRows(const Call& call, Cells cells, const codegen::LaunchHeader& blocks) {
    constexpr int shortestRow = 8;
    const int input = call.largestInput();
    const int result = call.kernel().ir.resultParameter();
    const Box& all = *call.box(input);
    const Box& results = *call.box(result);
    const bool pays = call.device().isGpu() && cells[input]->bytes() >= smallOnGpu;
    return call.device().hasCompiler() && (pays || fusionOptions().isForced) && all.rank > 1 &&
           blocks.block == Extents{all.extents[0], 1, 1, 1} && blocks.length >= shortestRow &&
           blocks.length <= passes::longestFusedRow && cells[result]->isWhole(results) &&
           RowShape{all.rank, all.extents}.isOneForEachRow(results.rank, results.extents) &&
           std::ranges::none_of(cells, [](const Cell* cell) { return cell && cell->isPinned; }) &&
           !call.kernel().profile.costs().whyAlone;
}

const char* whyNotInRows(const Node& reader, int parameter, const RowShape& rows) {
    const Binding& binding = reader.bindings[parameter];
    const Node& producer = *binding.producer();
    for (const Node* node : {&producer, &reader}) {
        if (node->whyNoTiles) return node->whyNoTiles;
        if (!fitsRows(*node, rows)) return "it cannot run row by row with the calls around it";
    }
    if (const char* why = whyNotPassed(reader, parameter, FusionMethod::OneKernel)) return why;
    if (!reader.parameter(parameter).isElementwise()) return "it is gathered";
    return binding.box == producer.bindings[binding.read->parameter].box
               ? nullptr
               : "it is read in another shape";
}

std::optional<RowShape> rowsOf(const Node& root, const Nodes& nodes) {
    for (const Node& reduction : nodes | std::views::reverse) {
        if (!reduction.blocks || reduction.number >= root.number) continue;
        const RowShape rows{reduction.rank, reduction.extents};
        // For each node that the root needs, whether a call at all positions lies between them.
        std::map<const Node*, bool> feedsRows{{&root, false}};
        for (const Node& node : nodes | std::views::reverse) {
            const auto found = feedsRows.find(&node);
            if (found == feedsRows.end()) continue;
            if (node.blocks && found->second) return rows;
            for (int index = 0; index < node.parameterCount(); ++index)
                if (const Node* producer = node.bindings[index].producer();
                    producer && !whyNotInRows(node, index, rows))
                    feedsRows[producer] |= found->second || rows.isAll(node);
        }
    }
    return std::nullopt;
}

} // namespace brook::runtime::graph
