// A device as a program sees it: with the streams that were too large for it, which have a graph
// of their own.
#pragma once

#include "device/device.h"

namespace brook::runtime {

/// Starts all its calls, and gives whether they are over.
bool startAllOn(Device& device);
void finishAllOn(Device& device);

} // namespace brook::runtime
