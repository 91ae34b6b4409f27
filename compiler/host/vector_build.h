// Compiles a file's kernels for the CPU's instruction sets, as jobs that can run at once.
#pragma once

#include "codegen/common/plan.h"
#include "codegen/cpu/isa.h"
#include "codegen/cpu/llvm/link.h"
#include "host/jobs.h"

namespace brook::host {

/// Its three steps are taken in order, and each step's jobs must have ended before the next.
class VectorBuild {
public:
    /// The kernels are simplified, and must outlive this.
    explicit VectorBuild(std::span<const ir::Kernel> kernels);

    void addMappingJobs(std::vector<Job>& jobs);
    void addCompilingJobs(std::vector<Job>& jobs);
    /// Gives the module its machine code, and each of its kernels their vector code.
    std::vector<cpu::LinkedFunction> linkInto(module::Module& module,
                                              const std::filesystem::path& scratch);

private:
    /// One kernel, for one instruction set.
    struct Mapped {
        module::CpuPlan plan;
        std::vector<std::string> symbols;    ///< By variant.
        std::vector<codegen::Entry> entries; ///< Of the variants that have code of their own.
    };
    struct ForIsa {
        const cpu::Isa* isa = nullptr;
        std::vector<Mapped> kernels;
        std::vector<codegen::Entry> entries{}; ///< Of all the kernels.
        std::vector<std::string> objects{};
    };

    static Mapped map(const ir::Kernel& kernel, const cpu::Isa& isa);

    std::span<const ir::Kernel> kernels_;
    std::vector<ForIsa> isas_;
};

} // namespace brook::host
