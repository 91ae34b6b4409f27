#pragma once

#include "device.h"

namespace brook::runtime {

/// GPUs come first.
Devices findOpenClDevices();

/// One that works in the context of another program's queue.
Device& deviceOfOpenClQueue(void* queue);

} // namespace brook::runtime
