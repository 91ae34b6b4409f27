// What a test may ask of the double that stands in for libcuda and for an OpenCL driver. Its
// memory is the host's, and the only kernel that it can run adds 1 to a stream of floats.
#pragma once

#include <atomic>
#include <cstddef>
#include <string>

struct DriverDouble {
    /// The call with this number, counted from 1, does nothing and fails.
    int failingCall = 0;
    /// How many fail, from that one on.
    int failingCount = 1;
    /// Or else the first to fail is the launch with this number.
    int failingLaunch = 0;
    bool failsForLackOfMemory = false;
    std::atomic<int> calls = 0;
    int launches = 0;
    int waits = 0; ///< The calls of CUDA that block until the device has caught up.
    const char* failedFunction = nullptr;

    bool runsKernels = true; ///< Otherwise a launch does nothing, and may be of any kernel.

    int cudaVersion = 99000;
    int computeCapability = 120;
    int cublasUsed = 0; ///< The major version of the one that last multiplied.

    // Of the OpenCL device.
    bool isAccelerator = false;
    bool hasDoubles = true;
    std::string extensions = "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics";
    size_t localBytes = 32 << 10;
    size_t kernelGroupSize = 256; ///< The largest that any compiled kernel runs in.
    unsigned devicesInContext = 1;
    size_t launchedGroupSize = 0;

    size_t memoryBytes = size_t{1} << 30;
    size_t bytesInUse = 0;
    int graphLaunches = 0;

    bool fails(const char* function);
    /// Null if there is no room.
    char* allocate(size_t bytes);
    void release(char* memory);
    static size_t sizeOf(const char* memory);
    static void increment(const void* arguments, const char* from, char* to);
    static void copyRows(char* to, size_t toPitch, const char* from, size_t fromPitch, size_t bytes,
                         size_t rows);
};

__attribute__((visibility("default"))) DriverDouble& driverDouble();
