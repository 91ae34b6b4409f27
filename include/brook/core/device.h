#ifndef BROOK_CORE_DEVICE_H
#define BROOK_CORE_DEVICE_H

#include "api.h"

namespace brook {

/// The back end and the name of the device on which new streams live, as in "cuda: NVIDIA H100".
BROOK_API const char* deviceName();

/// Waits for every kernel that has been called on that device.
BROOK_API void finish();

} // namespace brook

#endif
