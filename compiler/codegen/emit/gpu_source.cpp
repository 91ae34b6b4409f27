#include "codegen/emit/gpu_source.h"

#include "codegen/gpu/map_to_threads.h"

#include <algorithm>

namespace brook::emit {
namespace {

std::string printVariant(const gpu::GridPlanner& planner, codegen::Variant variant) {
    const codegen::Entry entry = gpu::mapToThreads(planner, variant);
    return printEntry(entry, printOptionsFor(planner.target(), entry));
}

} // namespace

PrintOptions printOptionsFor(const gpu::Target& target, const codegen::Entry& entry) {
    const ir::Function& function = entry.function;
    const size_t tables =
        std::ranges::count(function.variables, ir::Storage::Table, &ir::Variable::storage);
    const bool tablesInMemory =
        tables > target.maxTables || function.arrayBytes(ir::Storage::Table) > target.maxTableBytes;
    return {.language = target.language,
            .argumentsInMemory = target.passesArgumentsInMemory(
                entry.argumentBytes, entry.isBufferReadOnly.size() + tablesInMemory),
            .tablesInMemory = tablesInMemory,
            .hidesConstants = target.hidesConstants};
}

std::string gpuSourceOf(const gpu::GridPlanner& planner, codegen::Variant variant) {
    return preludeOf(planner.target().language, planner.kernel().fastMath) +
           printVariant(planner, variant);
}

std::string gpuSourceOf(std::span<const ir::Kernel> kernels, const gpu::Target& target) {
    std::string source = preludeOf(target.language, !kernels.empty() && kernels[0].fastMath);
    for (const ir::Kernel& kernel : kernels) {
        const gpu::GridPlanner planner(kernel, target);
        for (const codegen::Variant variant : planner.variants())
            source += printVariant(planner, variant);
    }
    return source;
}

} // namespace brook::emit
