// The OpenCL ICD loader, opened at run time.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <string>

#define BROOK_OPENCL_FUNCTIONS(X)                                                                  \
    X(clGetPlatformIDs)                                                                            \
    X(clGetPlatformInfo)                                                                           \
    X(clGetDeviceIDs)                                                                              \
    X(clGetDeviceInfo)                                                                             \
    X(clCreateContext)                                                                             \
    X(clCreateCommandQueue)                                                                        \
    X(clCreateBuffer)                                                                              \
    X(clReleaseMemObject)                                                                          \
    X(clEnqueueMigrateMemObjects)                                                                  \
    X(clEnqueueFillBuffer)                                                                         \
    X(clEnqueueReadBuffer)                                                                         \
    X(clEnqueueWriteBuffer)                                                                        \
    X(clEnqueueCopyBuffer)                                                                         \
    X(clEnqueueReadBufferRect)                                                                     \
    X(clEnqueueWriteBufferRect)                                                                    \
    X(clEnqueueCopyBufferRect)                                                                     \
    X(clCreateProgramWithSource)                                                                   \
    X(clCreateProgramWithBinary)                                                                   \
    X(clGetProgramInfo)                                                                            \
    X(clBuildProgram)                                                                              \
    X(clGetProgramBuildInfo)                                                                       \
    X(clReleaseProgram)                                                                            \
    X(clCreateKernel)                                                                              \
    X(clGetKernelWorkGroupInfo)                                                                    \
    X(clReleaseKernel)                                                                             \
    X(clSetKernelArg)                                                                              \
    X(clEnqueueNDRangeKernel)                                                                      \
    X(clEnqueueMarkerWithWaitList)                                                                 \
    X(clGetEventInfo)                                                                              \
    X(clGetEventProfilingInfo)                                                                     \
    X(clWaitForEvents)                                                                             \
    X(clEnqueueBarrierWithWaitList)                                                                \
    X(clGetCommandQueueInfo)                                                                       \
    X(clGetMemObjectInfo)                                                                          \
    X(clRetainMemObject)                                                                           \
    X(clRetainContext)                                                                             \
    X(clReleaseEvent)                                                                              \
    X(clFlush)

namespace brook::runtime::opencl {

void check(const char* function, cl_int status);

template <typename Function> struct Checked;

/// Throws Failure if the call fails, whether it returns its status or an object.
template <typename Result, typename... Parameters> struct Checked<Result(Parameters...)> {
    const char* name;
    Result (*unchecked)(Parameters...) = nullptr;

    template <typename... Arguments> auto operator()(Arguments... arguments) const {
        if constexpr (sizeof...(Arguments) == sizeof...(Parameters)) {
            check(name, unchecked(arguments...));
        } else {
            cl_int status = CL_SUCCESS;
            Result object = unchecked(arguments..., &status);
            check(name, status);
            return object;
        }
    }
};

struct Loader {
#define BROOK_MEMBER(name) Checked<decltype(::name)> name{#name};
    BROOK_OPENCL_FUNCTIONS(BROOK_MEMBER)
#undef BROOK_MEMBER
};

/// Throws std::runtime_error if it is not installed.
const Loader& loader();

inline const auto& queryOf(cl_platform_id /*platform*/) { return loader().clGetPlatformInfo; }
inline const auto& queryOf(cl_program /*program*/) { return loader().clGetProgramInfo; }
inline const auto& queryOf(cl_device_id /*device*/) { return loader().clGetDeviceInfo; }
inline const auto& queryOf(cl_command_queue /*queue*/) { return loader().clGetCommandQueueInfo; }
inline const auto& queryOf(cl_mem /*buffer*/) { return loader().clGetMemObjectInfo; }
inline const auto& queryOf(cl_event /*event*/) { return loader().clGetEventInfo; }

template <typename Value, typename Object> Value infoOf(Object object, cl_uint what) {
    Value value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a handle
    queryOf(object)(object, what, sizeof value, &value, nullptr);
    return value;
}

template <typename Object> std::string textOf(Object object, cl_uint what) {
    size_t bytes = 0;
    queryOf(object)(object, what, 0, nullptr, &bytes);
    std::string text(bytes, '\0');
    queryOf(object)(object, what, bytes, text.data(), nullptr);
    return text.substr(0, text.find('\0'));
}

/// An event that follows the queue's work so far, which is then sure to start. The caller releases
/// the event.
inline cl_event enqueueMarker(cl_command_queue queue) {
    cl_event marker = nullptr;
    loader().clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker);
    loader().clFlush(queue);
    return marker;
}

inline cl_int statusOf(cl_event event) {
    return infoOf<cl_int>(event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

} // namespace brook::runtime::opencl
