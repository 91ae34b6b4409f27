// An OpenCL driver, for one GPU on which all work is done at once.
#include "double.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <vector>

namespace {

constexpr size_t constantBytes = 64 << 10;

const cl_icd_dispatch* dispatch();

/// Stands for every kind of handle.
struct Object {
    const cl_icd_dispatch* table = dispatch();
    char* memory = nullptr;
    size_t bytes = 0;
    std::array<std::vector<char>, 4> arguments{};
};

template <typename Handle> Handle common() {
    static Object object;
    return reinterpret_cast<Handle>(&object);
}
Object& objectOf(void* handle) { return *static_cast<Object*>(handle); }
char* at(cl_mem buffer, size_t offset) { return objectOf(buffer).memory + offset; }
size_t offsetOf(const size_t* origin, size_t pitch) { return origin[0] + origin[1] * pitch; }

cl_int statusOf(const char* function) {
    if (!driverDouble().fails(function)) return CL_SUCCESS;
    return driverDouble().failsForLackOfMemory ? CL_OUT_OF_RESOURCES : CL_INVALID_OPERATION;
}

template <typename Value> void answer(const Value& value, void* to, size_t* size = nullptr) {
    constexpr size_t bytes = sizeof value; // NOLINT(bugprone-sizeof-expression): it may be a handle
    if (to) std::memcpy(to, &value, bytes);
    if (size) *size = bytes;
}

cl_int platformInfo(cl_platform_id /*platform*/, cl_platform_info what, size_t /*room*/, void* to,
                    size_t* size) {
    what == CL_PLATFORM_EXTENSIONS ? answer("cl_khr_icd", to, size) : answer("Double", to, size);
    return CL_SUCCESS;
}

void deviceInfo(cl_device_info what, void* to, size_t* size) {
    const DriverDouble& state = driverDouble();
    switch (what) {
    case CL_DEVICE_TYPE:
        return answer<cl_device_type>(
            state.isAccelerator ? CL_DEVICE_TYPE_ACCELERATOR : CL_DEVICE_TYPE_GPU, to);
    case CL_DEVICE_PLATFORM: return answer(common<cl_platform_id>(), to);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return answer(state.memoryBytes, to);
    case CL_DEVICE_LOCAL_MEM_SIZE: return answer(state.localBytes, to);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return answer(cl_ulong{constantBytes}, to);
    case CL_DEVICE_MAX_CONSTANT_ARGS: return answer(cl_uint{8}, to);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return answer(size_t{256}, to);
    case CL_DEVICE_SINGLE_FP_CONFIG: return answer(~cl_device_fp_config{0}, to);
    case CL_DEVICE_DOUBLE_FP_CONFIG: return answer(cl_device_fp_config{state.hasDoubles}, to);
    case CL_DEVICE_EXTENSIONS:
        if (to) std::memcpy(to, state.extensions.c_str(), state.extensions.size() + 1);
        return answer(state.extensions.size() + 1, size);
    default: return answer("Double", to, size);
    }
}

/// Ours is the last device of the context, and the only one with a binary.
cl_int programInfo(cl_program /*program*/, cl_program_info what, size_t room, void* to,
                   size_t* /*size*/) {
    if (const cl_int status = statusOf("clGetProgramInfo")) return status;
    const cl_uint count = driverDouble().devicesInContext;
    if (what == CL_PROGRAM_NUM_DEVICES) return answer(count, to), CL_SUCCESS;
    if (room < count * sizeof(size_t)) return CL_INVALID_VALUE;
    void* ours = static_cast<size_t*>(to) + count - 1;
    if (what == CL_PROGRAM_DEVICES) answer(common<cl_device_id>(), ours);
    if (what == CL_PROGRAM_BINARY_SIZES) answer(sizeof "binary", ours);
    if (what == CL_PROGRAM_BINARIES) answer("binary", *static_cast<char**>(ours));
    return CL_SUCCESS;
}

/// As NVIDIA's compiler does, it refuses more tables than constant memory holds.
cl_program createProgram(cl_context /*context*/, cl_uint /*count*/, const char** source,
                         const size_t* /*lengths*/, cl_int* status) {
    size_t bytes = 0;
    for (const char* table = *source; (table = std::strstr(table + 1, "\n__constant "));)
        bytes += std::strtoul(table + std::strlen("\n__constant u"), nullptr, 10) / 8 *
                 std::strtoul(std::strchr(table, '[') + 1, nullptr, 10);
    *status =
        bytes > constantBytes ? CL_BUILD_PROGRAM_FAILURE : statusOf("clCreateProgramWithSource");
    return *status ? nullptr : common<cl_program>();
}

cl_mem createBuffer(cl_context /*context*/, cl_mem_flags /*flags*/, size_t bytes, void* /*host*/,
                    cl_int* status) {
    *status = statusOf("clCreateBuffer");
    if (*status != CL_SUCCESS) return nullptr;
    char* memory = driverDouble().allocate(bytes);
    if (!memory) *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return memory ? reinterpret_cast<cl_mem>(new Object{.memory = memory, .bytes = bytes})
                  : nullptr;
}

cl_int launch(cl_kernel kernel, size_t groupSize) {
    if (groupSize > driverDouble().kernelGroupSize) return CL_INVALID_WORK_GROUP_SIZE;
    driverDouble().launchedGroupSize = groupSize;
    const auto& arguments = objectOf(kernel).arguments;
    const auto bufferAt = [&](size_t index) {
        return at(*reinterpret_cast<const cl_mem*>(arguments[index].data()), 0);
    };
    DriverDouble::increment(arguments[0].data(), bufferAt(1), bufferAt(2));
    return CL_SUCCESS;
}

#define DOUBLE(name, parameters, ...)                                                              \
    table.name = [] parameters {                                                                   \
        const cl_int status = statusOf(#name);                                                     \
        if (status == CL_SUCCESS) {                                                                \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        return status;                                                                             \
    }
#define CREATOR(name, Handle, ...)                                                                 \
    table.name = [](__VA_ARGS__, cl_int* status) {                                                 \
        return (*status = statusOf(#name)) ? nullptr : common<Handle>();                           \
    }

// clang-format off
void addObjects(cl_icd_dispatch& table) {
    table.clGetPlatformInfo = platformInfo;
    table.clGetProgramInfo = programInfo;
    table.clCreateProgramWithSource = createProgram;
    table.clCreateBuffer = createBuffer;
    CREATOR(clCreateContext, cl_context, auto, auto, auto, auto, auto);
    CREATOR(clCreateCommandQueue, cl_command_queue, auto, auto, auto);
    CREATOR(clCreateProgramWithBinary, cl_program, auto, auto, auto, auto, auto, auto);
    CREATOR(clCreateKernel, cl_kernel, auto, auto);
    DOUBLE(clGetDeviceIDs, (auto, auto, auto, cl_device_id* devices, cl_uint* count),
           answer(common<cl_device_id>(), devices), answer(cl_uint{1}, count));
    DOUBLE(clGetDeviceInfo, (auto, cl_device_info what, auto, void* to, size_t* size), deviceInfo(what, to, size));
    DOUBLE(clGetKernelWorkGroupInfo, (auto, auto, auto, auto, void* to, auto), answer(driverDouble().kernelGroupSize, to));
    DOUBLE(clGetMemObjectInfo, (cl_mem buffer, auto, auto, void* to, auto), answer(objectOf(buffer).bytes, to));
    DOUBLE(clReleaseKernel, (auto));
    DOUBLE(clGetProgramBuildInfo, (auto, auto, auto, auto, void* to, size_t* size), answer("a log", to, size));
    DOUBLE(clGetEventInfo, (auto, auto, auto, void* to, auto), answer(cl_int{CL_COMPLETE}, to));
    DOUBLE(clBuildProgram, (auto...));
    DOUBLE(clReleaseProgram, (auto));
    DOUBLE(clReleaseEvent, (auto));
    DOUBLE(clReleaseMemObject, (cl_mem buffer), driverDouble().release(at(buffer, 0)), delete &objectOf(buffer));
    DOUBLE(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void* value),
           objectOf(kernel).arguments.at(index).assign(static_cast<const char*>(value), static_cast<const char*>(value) + size));
}

void addCommands(cl_icd_dispatch& table) {
    DOUBLE(clFlush, (auto));
    DOUBLE(clWaitForEvents, (auto, auto));
    DOUBLE(clEnqueueMigrateMemObjects, (auto...));
    DOUBLE(clEnqueueMarkerWithWaitList, (auto, auto, auto, cl_event* event), *event = common<cl_event>());
    DOUBLE(clEnqueueNDRangeKernel, (auto, cl_kernel kernel, auto, auto, auto, const size_t* group, auto...),
           return launch(kernel, group[0]));
    DOUBLE(clEnqueueFillBuffer, (auto, cl_mem to, auto, auto, size_t offset, size_t bytes, auto...),
           std::memset(at(to, offset), 0, bytes));
    DOUBLE(clEnqueueReadBuffer, (auto, cl_mem from, auto, size_t offset, size_t bytes, void* to, auto...),
           std::memcpy(to, at(from, offset), bytes));
    DOUBLE(clEnqueueWriteBuffer, (auto, cl_mem to, auto, size_t offset, size_t bytes, const void* from, auto...),
           std::memcpy(at(to, offset), from, bytes));
    DOUBLE(clEnqueueCopyBuffer, (auto, cl_mem from, cl_mem to, size_t fromOffset, size_t toOffset, size_t bytes, auto...),
           std::memcpy(at(to, toOffset), at(from, fromOffset), bytes));
    DOUBLE(clEnqueueReadBufferRect, (auto, cl_mem from, auto, const size_t* origin, auto, const size_t* region,
                                     size_t pitch, auto, size_t hostPitch, auto, void* to, auto...),
           DriverDouble::copyRows(static_cast<char*>(to), hostPitch, at(from, offsetOf(origin, pitch)), pitch, region[0], region[1]));
    DOUBLE(clEnqueueWriteBufferRect, (auto, cl_mem to, auto, const size_t* origin, auto, const size_t* region,
                                      size_t pitch, auto, size_t hostPitch, auto, const void* from, auto...),
           DriverDouble::copyRows(at(to, offsetOf(origin, pitch)), pitch, static_cast<const char*>(from), hostPitch, region[0], region[1]));
    DOUBLE(clEnqueueCopyBufferRect, (auto, cl_mem from, cl_mem to, const size_t* fromOrigin, const size_t* toOrigin,
                                     const size_t* region, size_t fromPitch, auto, size_t toPitch, auto...),
           DriverDouble::copyRows(at(to, offsetOf(toOrigin, toPitch)), toPitch,
                                  at(from, offsetOf(fromOrigin, fromPitch)), fromPitch, region[0], region[1]));
}
// clang-format on

const cl_icd_dispatch* dispatch() {
    static const cl_icd_dispatch filled = [] {
        cl_icd_dispatch table{};
        addObjects(table);
        addCommands(table);
        return table;
    }();
    return &filled;
}

cl_int platformIds(cl_uint /*room*/, cl_platform_id* platforms, cl_uint* count) {
    answer(common<cl_platform_id>(), platforms);
    answer(cl_uint{1}, count);
    return CL_SUCCESS;
}

} // namespace

extern "C" __attribute__((visibility("default"))) void*
clGetExtensionFunctionAddress(const char* name) {
    if (std::string_view(name) == "clGetPlatformInfo") return reinterpret_cast<void*>(platformInfo);
    return std::string_view(name) == "clIcdGetPlatformIDsKHR" ? reinterpret_cast<void*>(platformIds)
                                                              : nullptr;
}
