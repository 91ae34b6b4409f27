#include "codegen/emit/gpu_source.h"

#include "codegen/gpu/map_to_threads.h"

#include <algorithm>

namespace brook::emit {
namespace {

std::string printVariant(const gpu::Schedules& schedules, codegen::Variant variant) {
    const codegen::Entry entry = gpu::mapToThreads(schedules, variant);
    return printEntry(entry, printOptionsFor(schedules.target(), entry));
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

std::string gpuSourceOf(const gpu::Schedules& schedules, codegen::Variant variant) {
    return preludeOf(schedules.target().language, schedules.kernel().fastMath) +
           printVariant(schedules, variant);
}

std::string gpuEntriesOf(const gpu::Schedules& schedules) {
    std::string source;
    for (size_t index = 0; index < schedules.plan().variants.size(); ++index)
        source += printVariant(schedules, static_cast<codegen::Variant>(index));
    return source;
}

std::string gpuSourceOf(std::span<const ir::Kernel> kernels, const gpu::Target& target) {
    std::string source = preludeOf(target.language, !kernels.empty() && kernels[0].fastMath);
    for (const ir::Kernel& kernel : kernels) source += gpuEntriesOf(gpu::Schedules(kernel, target));
    return source;
}

} // namespace brook::emit
