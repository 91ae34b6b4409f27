// Chooses which nodes run together, and which of their outputs reach memory.
#pragma once

#include "graph/group.h"

namespace brook::runtime::graph {

/// In instructions. It suits the machines that docs/performance.md names.
constexpr double costOfByte = 8;

/// A node whose outputs must be stored before the group can run.
struct Obstacle {
    Node* node = nullptr;
    const char* why = nullptr;
};

/// Why the pending value that a parameter reads could reach it only through memory, or null.
const char* whyNotPassed(const Node& reader, int parameter, FusionMethod method);
/// Why the pending value that a parameter reads cannot be computed along with its node, or null.
const char* whyNotJoined(const Node& reader, int parameter, FusionMethod method);

/// The same for a group that runs in tiles.
const char* whyNotTiled(const Node& reader, int parameter, FusionMethod method);

/// Makes `group` that of `root`.
std::optional<Obstacle> planGroup(Group& group, Node& root, Nodes& nodes, const Device& device);

/// Makes it a group of this node alone.
void planAlone(Group& group, Node& node);

} // namespace brook::runtime::graph
