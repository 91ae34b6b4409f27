// The C++ functions through which the host calls a kernel.
#pragma once

#include "ir/ir.h"

namespace brook::host {

std::string declareEntryPoints(const ir::Kernel& kernel);

/// `image` is the C++ name of the kernel's KernelImage.
std::string defineEntryPoints(const ir::Kernel& kernel, const std::string& image);

} // namespace brook::host
