#pragma once

#include "device/device.h"

namespace brook::runtime {

size_t hostMemoryBytes();

/// Vector code, on all threads.
Devices findCpuDevices();
/// Scalar C++, on the calling thread.
Devices findReferenceDevices();

} // namespace brook::runtime
