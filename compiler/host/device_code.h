// A file's kernels in each form that a device needs.
#pragma once

#include "codegen/common/plan.h"
#include "codegen/cpu/isa.h"

#include <span>

namespace brook::host {

class DeviceCode {
public:
    /// `name` is that of the source file.
    DeviceCode(std::string name, std::span<const ir::Kernel> kernels);

    std::string explanation() const;
    std::string ir() const;
    std::string cuda() const;
    /// Throws std::runtime_error if there is no NVRTC.
    std::string ptx() const;
    std::string openCl() const;
    std::string llvm(const cpu::Isa& isa) const;
    std::string scalarCpp() const;

    /// C++ that holds all of them, and defines a KernelImage for each kernel.
    std::string embedded() const;
    std::string imageOf(size_t kernel) const;

private:
    std::string scope() const;
    std::vector<codegen::Entry> entriesFor(const cpu::Isa& isa) const;
    std::string image(size_t index) const;

    std::string name_;
    std::span<const ir::Kernel> asWritten_;
    std::vector<ir::Kernel> kernels_; ///< Simplified.

    bool fastMath_;
    std::string tag_;
};

} // namespace brook::host
