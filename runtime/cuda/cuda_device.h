#pragma once

#include "device.h"

namespace brook::runtime {

Devices findCudaDevices();

/// Whether the driver, which must be present, can take the PTX of every file that has announced
/// itself, or else PTX from the NVRTC at hand.
bool canRunAnnouncedFiles();

} // namespace brook::runtime
