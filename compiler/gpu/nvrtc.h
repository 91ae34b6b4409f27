// CUDA C to PTX, through the NVRTC that is found at run time.
#pragma once

#include <string>

namespace brook::gpu {

/// Why NVRTC cannot be used, or an empty string.
const std::string& whyNoNvrtc();

/// Of the NVRTC found, in the form of CUDA_VERSION: 13000 is 13.0.
int nvrtcVersion();

/// PTX for NVRTC's oldest architecture, which a driver finishes for any later card.
/// Throws std::runtime_error with NVRTC's log.
std::string compileToPtx(const std::string& source, bool fastMath);

} // namespace brook::gpu
