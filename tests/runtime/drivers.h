// Calls of CUDA and OpenCL, for a test binary that must start where neither is installed.
#pragma once

#include <brook/interop.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <dlfcn.h>

#define OPENCL(name)                                                                               \
    reinterpret_cast<decltype(&name)>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

template <typename... Arguments> int callCuda(const char* function, Arguments... arguments) {
    void* address = dlsym(dlopen("libcuda.so.1", RTLD_NOW), function);
    return reinterpret_cast<int (*)(Arguments...)>(address)(arguments...);
}

inline void findBrooksOpenClContext(cl_context& context, cl_device_id& device) {
    const brook::OpenClAccess<float> access(brook::Stream<float>{1});
    OPENCL(clGetMemObjectInfo)(access.buffer(), CL_MEM_CONTEXT, sizeof(void*), &context, nullptr);
    OPENCL(clGetContextInfo)(context, CL_CONTEXT_DEVICES, sizeof(void*), &device, nullptr);
}
