// A kernel's code on an OpenCL device. Each variant is compiled when it is first planned, with the
// largest group that the device can run it in.
#pragma once

#include "device/device.h"
#include "device/opencl/capabilities.h"
#include "device/opencl/paged_memory.h"
#include "device/opencl/program.h"

namespace brook::runtime::opencl {

/// What a kernel's code needs of its device.
class KernelDevice : public Device {
public:
    using Device::Device;

    PagedMemories& pagedMemories() { return pagedMemories_; }

    virtual cl_device_id id() const = 0;
    virtual const Capabilities& capabilities() const = 0;
    virtual Program build(const std::string& source, bool fastMath) = 0;
    /// The kernel's arguments have been set. Gives false if the caller must wait for it to finish.
    virtual bool enqueue(cl_kernel kernel, const codegen::Launch& launch) = 0;

private:
    PagedMemories pagedMemories_{*this};
};

std::unique_ptr<DeviceCode> makeKernelCode(KernelDevice& device, const KernelSource& kernel);

} // namespace brook::runtime::opencl
