#pragma once

#include "device/device.h"

namespace brook::runtime {

Devices findCudaDevices();

/// Whether the first device, which must be present, can take the PTX of every file that has
/// announced itself, or else PTX from an NVRTC at hand.
bool canRunAnnouncedFiles();

} // namespace brook::runtime
