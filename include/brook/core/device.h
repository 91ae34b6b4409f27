#ifndef BROOK_CORE_DEVICE_H
#define BROOK_CORE_DEVICE_H

#include "api.h"

namespace brook {

/// The back end and the name of the device on which new streams live, as in "cuda: NVIDIA H100".
BROOK_API const char* deviceName();

/// On that device, runs every queued call with an output that no later call has read, along with
/// the calls that it depends on, and waits for the device.
BROOK_API void finish();

} // namespace brook

#endif
