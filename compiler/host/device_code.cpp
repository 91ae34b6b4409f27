#include "host/device_code.h"

#include "codegen/cpu/llvm/codegen.h"
#include "codegen/cpu/map_to_lanes.h"
#include "codegen/emit/gpu_source.h"
#include "codegen/gpu/nvrtc.h"
#include "host/explain.h"
#include "host/ptx_build.h"
#include "host/signatures.h"
#include "host/vector_build.h"
#include "ir/text.h"
#include "passes/pipeline.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace brook::host {
namespace {

module::Kernel kernelRecordOf(const ir::Kernel& kernel) {
    return {.signature = signatureOf(kernel),
            .ir = module::Compressed::of(ir::toText(kernel)),
            .traits = codegen::Traits(kernel),
            .layout = codegen::ArgumentLayout(kernel).record()};
}

} // namespace

DeviceCode::DeviceCode(std::string name, std::span<const ir::Kernel> kernels)
    : name_(std::move(name)), asWritten_(kernels),
      fastMath_(!kernels.empty() && kernels[0].fastMath) {
    for (const ir::Kernel& written : kernels) kernels_.push_back(passes::optimize(written));
    tag_ = llvm::utohexstr(llvm::xxh3_64bits(name_ + ir()), true);
}

std::string DeviceCode::explanation() const { return join(kernels_, "", explain); }

std::string DeviceCode::ir() const {
    return join(kernels_, "\n", [](const ir::Kernel& kernel) { return ir::toText(kernel); });
}

std::string DeviceCode::cuda() const { return emit::gpuSourceOf(kernels_, gpu::Target::cuda()); }
std::string DeviceCode::openCl() const {
    return emit::gpuSourceOf(kernels_, gpu::Target::openCl());
}

std::string DeviceCode::ptx() const {
    PtxBuild build(kernels_);
    std::vector<Job> jobs;
    build.addMappingJobs(jobs);
    runJobs(jobs);
    return build.listing();
}

std::string DeviceCode::llvm(const cpu::Isa& isa) const {
    std::vector<codegen::Entry> entries;
    for (const ir::Kernel& kernel : kernels_) {
        const cpu::Schedules schedules(kernel, isa.registerBits);
        for (const module::CpuVariant& variant : schedules.plan().variants)
            if (!schedules.lenderOf(variant))
                entries.push_back(cpu::mapToLanes(kernel, schedules, variant));
    }
    return cpu::toLlvm({entries, isa, fastMath_});
}

// From the kernels as they were written, so that it also checks the optimiser, and so that a
// debugger finds the user's variables.
std::string DeviceCode::scalarCpp() const {
    std::string text = emit::preludeOf(emit::Language::Cpp, fastMath_);
    for (size_t index = 0; index < kernels_.size(); ++index) {
        const ir::Kernel& kernel = asWritten_[index];
        const cpu::Schedules schedules(kernels_[index], 0);
        for (const module::CpuVariant& variant : schedules.plan().variants)
            text += emit::printEntry(cpu::mapToOneLane(kernel, schedules, variant),
                                     {.source = &kernel});
    }
    // Other files are spared the header's names, which might meet their own.
    const bool needsMath = text.find("::brook::math::") != std::string::npos;
    return concat(needsMath ? "#include <brook/math.h>\n" : "",
                  "#include <math.h>\n#include <stdint.h>\n#include <string.h>\n\nnamespace ",
                  scope(), " {\n", text, emit::cppEpilogue(), "}\n");
}

module::CpuPlan DeviceCode::scalarPlanOf(size_t kernel) const {
    return cpu::Schedules(kernels_[kernel], 0).plan();
}

CompiledModule DeviceCode::compile(std::span<const frontend::Generic> generics,
                                   const std::filesystem::path& scratch) const {
    module::Module module{name_};
    if (kernels_.empty()) return {std::move(module), {}};
    for (const ir::Kernel& kernel : kernels_) module.kernels.push_back(kernelRecordOf(kernel));
    for (const frontend::Generic& generic : generics)
        if (!generic.instances.empty()) module.generics.push_back(recordOf(generic));

    const bool hasNvrtc = gpu::whyNoNvrtc().empty();
    PtxBuild ptx(kernels_);
    VectorBuild vectors(kernels_);
    std::vector<Job> mapping;
    if (hasNvrtc) ptx.addMappingJobs(mapping);
    vectors.addMappingJobs(mapping);
    runJobs(mapping);

    std::vector<Job> compiling;
    if (hasNvrtc) ptx.addCompilingJobs(compiling, module);
    vectors.addCompilingJobs(compiling);
    runJobs(compiling);

    std::vector<cpu::LinkedFunction> functions = vectors.linkInto(module, scratch);
    return {std::move(module), std::move(functions)};
}

} // namespace brook::host
