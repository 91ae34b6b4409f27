#pragma once

#include "device/device.h"

namespace brook::brinfo {

struct Verdict {
    std::string failure;                  ///< Empty if kernels run there and give the right answer.
    std::vector<std::string> differences; ///< Between its arithmetic and the language's.
};

/// Runs a few small kernels there.
Verdict checkDevice(runtime::Device& device);

/// What to install for a back end that is missing or fails.
std::string_view adviceOn(std::string_view backEnd, bool hasDevices);

} // namespace brook::brinfo
