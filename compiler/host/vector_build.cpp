#include "host/vector_build.h"

#include "codegen/cpu/llvm/codegen.h"
#include "codegen/cpu/map_to_lanes.h"
#include "support/environment.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace brook::host {
namespace {

/// On a core of an AMD EPYC, about 0.1 s of LLVM's time, against 3 ms to set it up.
constexpr size_t instructionsInObject = 1500;
/// LLVM takes about as long for an instruction as NVRTC does for so many bytes of source.
constexpr size_t costOfInstruction = 40;

/// Long tests name the instruction sets that they run, since the others take most of the time.
bool isWanted(const cpu::Isa& isa) {
    const auto names = environmentIfSet(Env::BROOK_DETAIL_ISAS);
    return !names || llvm::is_contained(llvm::split(*names, ','), llvm::StringRef(isa.name));
}

} // namespace

VectorBuild::VectorBuild(std::span<const ir::Kernel> kernels) : kernels_(kernels) {
    for (const cpu::Isa& isa : cpu::isas)
        if (isWanted(isa)) isas_.push_back({&isa, std::vector<Mapped>(kernels.size())});
}

VectorBuild::Mapped VectorBuild::map(const ir::Kernel& kernel, const cpu::Isa& isa) {
    const cpu::Schedules schedules(kernel, isa.registerBits);
    Mapped mapped{schedules.plan(), {}, {}};
    for (const module::CpuVariant& variant : schedules.plan().variants) {
        const cpu::Isa* lender = schedules.lenderOf(variant);
        const cpu::Isa& owner = lender && isWanted(*lender) ? *lender : isa;
        mapped.symbols.push_back(
            cpu::symbolOf(codegen::entryName(kernel.name, variant.name), owner));
        if (&owner == &isa) mapped.entries.push_back(cpu::mapToLanes(kernel, schedules, variant));
    }
    return mapped;
}

void VectorBuild::addMappingJobs(std::vector<Job>& jobs) {
    for (ForIsa& each : isas_)
        for (size_t index = 0; index < kernels_.size(); ++index)
            jobs.push_back({ir::countInstructions(kernels_[index].body.body), [this, &each, index] {
                                each.kernels[index] = map(kernels_[index], *each.isa);
                            }});
}

void VectorBuild::addCompilingJobs(std::vector<Job>& jobs) {
    for (ForIsa& each : isas_) {
        std::vector<size_t> sizes;
        for (Mapped& kernel : each.kernels)
            for (codegen::Entry& entry : kernel.entries) {
                sizes.push_back(ir::countInstructions(entry.function.body));
                each.entries.push_back(std::move(entry));
            }
        for (const Batch batch : batchesOf(sizes, instructionsInObject)) {
            const cpu::Unit unit{
                std::span(each.entries).subspan(batch.begin, batch.end - batch.begin), *each.isa,
                kernels_[0].fastMath};
            jobs.push_back(
                {batch.size * costOfInstruction, [&each, unit, slot = each.objects.size()] {
                     each.objects[slot] = cpu::toObject(unit);
                 }});
            each.objects.emplace_back();
        }
    }
}

std::vector<cpu::LinkedFunction> VectorBuild::linkInto(module::Module& module,
                                                       const std::filesystem::path& scratch) {
    std::vector<std::string> objects;
    for (ForIsa& each : isas_) std::ranges::move(each.objects, std::back_inserter(objects));
    cpu::LinkedCode linked = cpu::link(objects, scratch);
    module.machineCode = std::move(linked.code);

    std::map<std::string_view, uint32_t> offsets;
    for (const cpu::LinkedFunction& function : linked.functions)
        offsets[function.name] = function.offset;
    for (ForIsa& each : isas_)
        for (size_t index = 0; index < kernels_.size(); ++index) {
            Mapped& mapped = each.kernels[index];
            module::VectorCode code{std::string(each.isa->name), std::move(mapped.plan), {}};
            for (const std::string& symbol : mapped.symbols)
                code.entries.push_back(offsets.at(symbol));
            module.kernels[index].vectorCode.push_back(std::move(code));
        }
    return std::move(linked.functions);
}

} // namespace brook::host
