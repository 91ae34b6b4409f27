// Chooses which queued calls run together, and which of their outputs reach memory.
#pragma once

#include "graph/pass.h"

namespace brook::runtime::fusion {

/// A call whose outputs must be stored before the pass can run.
struct Obstacle {
    QueuedCall* call = nullptr;
    const char* why = nullptr;
};

/// Why the queued values that a parameter reads cannot be computed along with its call, or null.
const char* whyNotJoined(const QueuedCall& reader, int parameter, FusionMethod method);

/// Fills in the members of a pass that has its root.
std::optional<Obstacle> planPass(Pass& pass, QueuedCalls& calls, const Device& device);

/// Makes it a pass of this call alone.
void planAlone(Pass& pass, QueuedCall& call);

} // namespace brook::runtime::fusion
