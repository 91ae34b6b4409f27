// Compiles a file's kernels to PTX, as jobs that can run at once.
#pragma once

#include "codegen/gpu/nvrtc.h"
#include "host/jobs.h"
#include "ir/ir.h"
#include "module/module.h"

namespace brook::host {

/// The jobs of its first step must have ended before either of the others.
class PtxBuild {
public:
    /// The kernels are simplified, and must outlive this.
    explicit PtxBuild(std::span<const ir::Kernel> kernels);

    void addMappingJobs(std::vector<Job>& jobs);
    /// The jobs give the module its PTX, one text for each batch of kernels.
    void addCompilingJobs(std::vector<Job>& jobs, module::Module& module) const;
    /// All the kernels in one text, with the most effort that any of them gets.
    std::string listing() const;

private:
    struct Mapped {
        module::GpuPlan plan;
        std::string source; ///< Without the prelude.
        gpu::Effort effort = gpu::Effort::Full;
    };

    std::string compile(const std::string& entries, gpu::Effort effort) const;

    std::span<const ir::Kernel> kernels_;
    std::vector<Mapped> mapped_;
};

} // namespace brook::host
