#include "device/opencl/loader.h"

#include "base/failure.h"
#include "support/shared_library.h"

namespace brook::runtime::opencl {

const Loader& loader() {
    static const Loader loaded = [] {
        const SharedLibrary library({"libOpenCL.so.1"});
        Loader functions;
#define BROOK_BIND(name) library.bind(functions.name.unchecked, #name);
        BROOK_OPENCL_FUNCTIONS(BROOK_BIND)
#undef BROOK_BIND
        return functions;
    }();
    return loaded;
}

void check(const char* function, cl_int status) {
    switch (status) {
    case CL_SUCCESS: return;
    case CL_INVALID_BUFFER_SIZE:
        throw OutOfMemory(concat(function, " failed: the device allows no buffer of this size"));
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_OUT_OF_RESOURCES:
        throw OutOfMemory(concat(function, " failed: out of memory or resources"));
    default: throw Failure(concat(function, " failed: OpenCL error ", status));
    }
}

} // namespace brook::runtime::opencl
