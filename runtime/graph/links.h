// When a pending value can pass from its producer to a reader within one group. Each function gives
// the reason why not, in the words of BRT_FUSION=explain, or null. "It" is the producer.
#pragma once

#include "graph/node.h"

#include <map>
#include <ranges>

namespace brook::runtime::graph {

/// What any form of group needs.
const char* whyNotPassed(const Node& reader, int parameter, FusionMethod method);
/// For a plain group. It has this root, where that is known.
const char* whyNotJoined(const Node& reader, int parameter, FusionMethod method,
                         const Node* root = nullptr);
const char* whyNotTiled(const Node& reader, int parameter, FusionMethod method);
const char* whyNotBanded(const Node& reader, int parameter);

bool pairsSlowestDimensions(const Node& node, const Box& input);
/// Whether it gives the same values if its inputs are resized or gathered in place of its output.
bool isMovable(const Node& node);
/// Whether the producer can instead be told its position, in a group with a smaller root.
bool canPlace(const Node& reader, int parameter, const Node& root);
/// Why a member that must be one or the other is neither.
constexpr const char* whyNotMovable =
    "it uses its position or resizes an input, and its output is gathered or stretched";

/// Goes back from `root` along the parameters that `isLinked`, until one `isWanted`. That is also
/// told whether this link or a later one on the way to the root `marks`.
template <typename IsLinked, typename Marks, typename IsWanted>
bool hasLink(const Node& root, const Nodes& nodes, IsLinked isLinked, Marks marks,
             IsWanted isWanted) {
    std::map<const Node*, bool> isMarked{{&root, false}};
    for (const Node& node : nodes | std::views::reverse) {
        const auto found = isMarked.find(&node);
        for (int index = 0; found != isMarked.end() && index < node.parameterCount(); ++index) {
            const Node* producer = node.bindings[index].producer();
            if (!producer || !isLinked(node, index)) continue;
            const bool marked = found->second || marks(node, index);
            if (isWanted(node, index, marked)) return true;
            isMarked[producer] |= marked;
        }
    }
    return false;
}

} // namespace brook::runtime::graph
