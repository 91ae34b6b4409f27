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

/// Makes `group` that of `root`.
std::optional<Obstacle> planGroup(Group& group, Node& root, Nodes& nodes, const Device& device);

/// Makes it a group of this node alone.
void planAlone(Group& group, Node& node);

} // namespace brook::runtime::graph
