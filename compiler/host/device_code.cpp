#include "host/device_code.h"

#include "codegen/cpu/llvm/codegen.h"
#include "codegen/cpu/map_to_lanes.h"
#include "codegen/emit/gpu_source.h"
#include "codegen/gpu/nvrtc.h"
#include "host/explain.h"
#include "host/signatures.h"
#include "ir/text.h"
#include "passes/pipeline.h"
#include "support/environment.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <future>
#include <map>

namespace brook::host {
namespace {

/// Long tests name the instruction sets that they run, since the others take most of the time.
bool isWanted(const cpu::Isa& isa) {
    const auto names = environmentIfSet(Env::BROOK_DETAIL_ISAS);
    return !names || llvm::is_contained(llvm::split(*names, ','), llvm::StringRef(isa.name));
}

module::Kernel kernelRecordOf(const ir::Kernel& kernel) {
    return {.signature = signatureOf(kernel),
            .ir = module::Compressed::of(ir::toText(kernel)),
            .traits = codegen::Traits(kernel),
            .layout = codegen::ArgumentLayout(kernel).record()};
}

/// Notes where the linker put each kernel's entry points.
void addEntries(CompiledModule& compiled) {
    std::map<std::string_view, uint32_t> offsets;
    for (const cpu::LinkedFunction& function : compiled.functions)
        offsets[function.name] = function.offset;
    for (module::Kernel& kernel : compiled.module.kernels) {
        for (module::VectorCode& code : kernel.vectorCode) {
            const cpu::Isa& isa = *std::ranges::find(cpu::isas, code.isa, &cpu::Isa::name);
            for (const module::CpuVariant& variant : code.plan.variants)
                code.entries.push_back(offsets.at(
                    cpu::symbolOf(codegen::entryName(kernel.signature.name, variant.name), isa)));
        }
    }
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
std::string DeviceCode::ptx() const { return gpu::compileToPtx(cuda(), fastMath_); }
std::string DeviceCode::openCl() const {
    return emit::gpuSourceOf(kernels_, gpu::Target::openCl());
}

DeviceCode::MappedKernels DeviceCode::mapFor(const cpu::Isa& isa) const {
    MappedKernels mapped;
    for (const ir::Kernel& kernel : kernels_) {
        const cpu::Schedules schedules(kernel, isa.registerBits);
        for (const module::CpuVariant& variant : schedules.plan().variants)
            mapped.entries.push_back(cpu::mapToLanes(kernel, schedules, variant));
        mapped.plans.push_back(schedules.plan());
    }
    return mapped;
}

std::string DeviceCode::llvm(const cpu::Isa& isa) const {
    return cpu::toLlvm({mapFor(isa).entries, isa, fastMath_});
}

// From the kernels as they were written, so that it also checks the optimiser, and so that a
// debugger finds the user's variables.
std::string DeviceCode::scalarCpp() const {
    std::string text =
        concat("#include <math.h>\n#include <stdint.h>\n#include <string.h>\n\nnamespace ", scope(),
               " {\n", emit::preludeOf(emit::Language::Cpp, fastMath_));
    for (size_t index = 0; index < kernels_.size(); ++index) {
        const ir::Kernel& kernel = asWritten_[index];
        const cpu::Schedules schedules(kernels_[index], 0);
        for (const module::CpuVariant& variant : schedules.plan().variants)
            text += emit::printEntry(cpu::mapToOneLane(kernel, schedules, variant),
                                     {.source = &kernel});
    }
    return concat(text, emit::cppEpilogue(), "}\n");
}

module::CpuPlan DeviceCode::scalarPlanOf(size_t kernel) const {
    return cpu::Schedules(kernels_[kernel], 0).plan();
}

void DeviceCode::addPtx(module::Module& module) const {
    module.cudaVersion = gpu::nvrtcLevel().cudaVersion;
    module.cudaArchitecture = gpu::nvrtcLevel().architecture;
    module.ptx = {module::Compressed::of(ptx())};
    for (size_t index = 0; index < kernels_.size(); ++index) {
        module.kernels[index].ptx = 0;
        module.kernels[index].cuda = gpu::Schedules(kernels_[index], gpu::Target::cuda()).plan();
    }
}

CompiledModule DeviceCode::compile(std::span<const frontend::Generic> generics,
                                   const std::filesystem::path& scratch) const {
    module::Module module{name_};
    if (kernels_.empty()) return {std::move(module), {}};
    struct Object {
        const cpu::Isa& isa;
        std::vector<module::CpuPlan> plans;
        std::string bytes;
    };
    std::vector<std::future<Object>> started;
    for (const cpu::Isa& isa : llvm::make_filter_range(cpu::isas, isWanted))
        started.push_back(std::async(std::launch::async, [&] {
            const MappedKernels mapped = mapFor(isa);
            return Object{isa, mapped.plans, cpu::toObject({mapped.entries, isa, fastMath_})};
        }));

    for (const ir::Kernel& kernel : kernels_) module.kernels.push_back(kernelRecordOf(kernel));
    for (const frontend::Generic& generic : generics)
        if (!generic.instances.empty()) module.generics.push_back(recordOf(generic));
    if (gpu::whyNoNvrtc().empty()) addPtx(module);

    std::vector<std::string> objects;
    for (std::future<Object>& future : started) {
        Object object = future.get();
        for (size_t index = 0; index < kernels_.size(); ++index)
            module.kernels[index].vectorCode.push_back(
                {std::string(object.isa.name), std::move(object.plans[index]), {}});
        objects.push_back(std::move(object.bytes));
    }
    cpu::LinkedCode linked = cpu::link(objects, scratch);
    module.machineCode = std::move(linked.code);
    CompiledModule compiled{std::move(module), std::move(linked.functions)};
    addEntries(compiled);
    return compiled;
}

} // namespace brook::host
