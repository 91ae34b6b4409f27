#pragma once

#include "device.h"

namespace brook::runtime {

/// GPUs come first.
Devices findOpenClDevices();

} // namespace brook::runtime
