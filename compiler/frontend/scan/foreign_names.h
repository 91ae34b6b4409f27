// What Brook has in place of the names of CUDA, OpenCL, GLSL and HLSL.
#pragma once

#include <string>

namespace brook::frontend {

/// Says what to write instead, if another language has the name.
std::string messageOnUnknownName(const std::string& name, const std::string& otherwise);

} // namespace brook::frontend
