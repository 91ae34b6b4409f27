#include "check.h"

#include "arithmetic.h"
#include "probe.h"
#include "slabs/current_device.h"

#include <numeric>

namespace brook::brinfo {

Verdict checkDevice(runtime::Device& device) {
    std::vector<int> values(1000);
    std::iota(values.begin(), values.end(), 0);
    const int expected = std::inner_product(values.begin(), values.end(), values.begin(), 0);
    int total = 0;
    throwOnError();
    runtime::deviceOfThread() = &device;
    try {
        const Stream<int> numbers{values.size()};
        const Stream<int> squares{values.size()};
        numbers.read(values);
        brinfoSquare(numbers, squares);
        brinfoSum(squares, total);
        if (total != expected) return {concat("it gave ", total, " in place of ", expected), {}};
        return {"", arithmeticDifferences()};
    } catch (const RuntimeError& error) {
        return {error.what(), {}};
    }
}

std::string_view adviceOn(std::string_view backEnd, bool hasDevices) {
    if (backEnd == "cuda")
        return hasDevices ? "update NVIDIA's driver, or install an NVRTC that is no newer than it "
                            "and knows the GPU (before Turing, that of CUDA 12 or 11)"
                          : "for an NVIDIA GPU, install its driver, for CUDA 11.4 or later "
                            "(Debian: nvidia-driver and libcuda1)";
    if (backEnd == "opencl")
        return hasDevices
                   ? "update this device's OpenCL driver, which needs a compiler for OpenCL C 1.2"
                   : "install the ICD loader and a driver for your device (Debian: "
                     "ocl-icd-libopencl1, and one of intel-opencl-icd, mesa-opencl-icd, "
                     "nvidia-opencl-icd and pocl-opencl-icd)";
    return hasDevices ? "install Brook again; it needs nothing else here" : "unset BRT_CPU_ISA";
}

} // namespace brook::brinfo
