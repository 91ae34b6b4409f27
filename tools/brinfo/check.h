#pragma once

#include "device.h"

namespace brook::brinfo {

/// Runs two small kernels there. Empty if they give the right answer.
std::string whyItFails(runtime::Device& device);

/// What to install for a back end that is missing or fails.
std::string_view adviceOn(std::string_view backEnd, bool hasDevices);

} // namespace brook::brinfo
