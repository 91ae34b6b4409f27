#pragma once

#include "device/device.h"

namespace brook::runtime {

/// GPUs come first.
Devices findOpenClDevices();

/// An OpenCL device that is neither a GPU nor a CPU, such as an FPGA or its emulator.
bool isOpenClAccelerator(const Device& device);

/// A device that works in the context of another program's queue.
Device& deviceOfOpenClQueue(void* queue);

} // namespace brook::runtime
