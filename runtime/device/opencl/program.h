#pragma once

#include "device/code_cache.h"
#include "device/opencl/loader.h"

#include <memory>

namespace brook::runtime::opencl {

using Program = std::unique_ptr<std::remove_pointer_t<cl_program>, cl_int (*)(cl_program)>;

/// The cache may be null. Throws Failure, with the compiler's log.
Program buildProgram(cl_context context, cl_device_id device, const std::string& source,
                     const std::string& options, const CodeCache* cache);

} // namespace brook::runtime::opencl
