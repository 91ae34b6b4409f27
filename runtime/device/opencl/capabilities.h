// What an OpenCL device allows, and whether a kernel stays within that.
#pragma once

#include "codegen/common/plan.h"
#include "codegen/gpu/target.h"
#include "device/opencl/loader.h"

namespace brook::runtime::opencl {

class Capabilities {
public:
    explicit Capabilities(cl_device_id device);

    // Oclgrind says that it is of every type, and counts as a CPU.
    bool isCpu() const { return (type_ & CL_DEVICE_TYPE_CPU) != 0; }
    bool isGpu() const { return !isCpu() && (type_ & CL_DEVICE_TYPE_GPU) != 0; }
    bool isIntelCpu() const { return isCpu() && platform_.starts_with("Intel"); }
    const gpu::Target& target() const { return target_; }

    /// Throws Failure unless the device has all that the kernel's source asks for.
    void require(const ir::Kernel& kernel) const;
    /// Empty if one group of this entry point fits in the device's memories.
    std::string whyTooLarge(const codegen::Entry& entry) const;

    const char* buildOptions(bool fastMath) const;

private:
    void requireAtomics(const ir::Function& function) const;

    std::string name_; ///< As in messages.
    std::string platform_;
    std::string extensions_;
    cl_device_type type_;
    bool hasDoubles_;
    bool dividesExactly_;
    size_t maxGroupSize_;
    size_t localBytes_;
    size_t stackBytes_; ///< For the private arrays of a whole group.
    gpu::Target target_;
};

} // namespace brook::runtime::opencl
