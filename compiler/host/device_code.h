// A file's kernels in each form that a device needs, and the module that holds them all.
#pragma once

#include "codegen/common/plan.h"
#include "codegen/cpu/isa.h"
#include "codegen/cpu/llvm/link.h"
#include "frontend/scan/generic.h"

#include <span>

namespace brook::host {

struct CompiledModule {
    module::Module module;
    std::vector<cpu::LinkedFunction> functions; ///< Of its machine code.
};

class DeviceCode {
public:
    /// `name` is that of the source file. The kernels must outlive this.
    DeviceCode(std::string name, std::span<const ir::Kernel> kernels);

    std::string explanation() const;
    std::string ir() const;
    std::string cuda() const;
    /// Throws std::runtime_error if there is no NVRTC.
    std::string ptx() const;
    std::string openCl() const;
    std::string llvm(const cpu::Isa& isa) const;
    std::string scalarCpp() const;

    /// `scratch` is an empty folder, for the linker.
    CompiledModule compile(std::span<const frontend::Generic> generics,
                           const std::filesystem::path& scratch) const;
    /// That of `scalarCpp`.
    module::CpuPlan scalarPlanOf(size_t kernel) const;

    /// Keeps the names in one file's generated C++ apart from those in another's.
    const std::string& tag() const { return tag_; }
    /// The namespace of `scalarCpp`.
    std::string scope() const { return "brook_generated_" + tag_; }

private:
    std::string name_;
    std::span<const ir::Kernel> asWritten_;
    std::vector<ir::Kernel> kernels_; ///< Simplified.

    bool fastMath_;
    std::string tag_;
};

} // namespace brook::host
