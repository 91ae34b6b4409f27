// The lines that BRT_FUSION=explain prints. Each comes once.
#pragma once

#include "graph/group.h"

namespace brook::runtime::graph {

/// Prints the line, unless it has been printed before.
void explain(const std::string& line);
void explainNotHeld(const LoadedKernel& kernel, const char* why);
/// `reader` is null if it is stored for no call in particular.
void explainStored(const Node& node, const Node* reader, const char* why);
/// `whyNotFused` is null if the group ran.
void explainGroup(const Group& group, const char* whyNotFused);

} // namespace brook::runtime::graph
