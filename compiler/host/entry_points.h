// The C++ through which the host calls a kernel. It is a function, as in BrookGPU, which any file
// may declare. In foo.h it is an object, as in Brook+, which has domainOffset and domainSize too.
// Each text is for the inside of the kernel's namespace.
#pragma once

#include "frontend/scan/generic.h"
#include "ir/ir.h"

#include <span>

namespace brook::host {

std::string declareFunctions(const ir::Kernel& kernel);
/// Also gives it the name of objectAliasOf.
std::string declareObjectType(const ir::Kernel& kernel);
/// It depends on the kernel's name alone, so C++ finds the right one wherever it finds the kernel.
std::string objectAliasOf(const ir::Kernel& kernel);
/// Declares the functions instead where the C library has a function of that name.
std::string declareObject(const ir::Kernel& kernel);

/// `image` is the C++ name of the kernel's KernelImage. Other files cannot see a private kernel.
std::string defineEntryPoints(const ir::Kernel& kernel, const std::string& image, bool isPrivate);

// A generic kernel is a function that finds its types from its arguments, and templates that are
// told them. Its object has another name.
std::string declareGeneric(const frontend::Generic& generic, bool isPrivate);
std::string objectNameOf(const frontend::Generic& generic);
/// `images` names the KernelImage of each instance.
std::string defineGeneric(const frontend::Generic& generic, std::span<const std::string> images,
                          bool isPrivate);

} // namespace brook::host
