#include "codegen/emit/gpu_source.h"

#include "codegen/emit/dialect.h"
#include "codegen/gpu/map_to_threads.h"
#include "ir/builtins.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace brook::emit {
namespace {

std::string printVariant(const gpu::Schedules& schedules, codegen::Variant variant) {
    const codegen::Entry entry = gpu::mapToThreads(schedules, variant);
    return printEntry(entry, printOptionsFor(schedules.target(), entry));
}

std::string definitionOf(const ir::Builtin& builtin, ir::Scalar type, const gpu::Target& target,
                         bool fastMath) {
    const Dialect& dialect = dialectOf(target.language);
    const bool isSingle = type == ir::Scalar::F32;
    if (fastMath && (isSingle || !builtin.hasWholeResults))
        return concat("#define ", builtin.name, '_', irName(type), ' ', builtin.name,
                      isSingle ? dialect.floatFunctionSuffix : "", '\n');
    // Beside so many instructions, a call costs little.
    constexpr size_t longestInLine = 200;
    const ir::Formula formula = ir::formulaOf(builtin.name, type);
    const bool isShort = formula.function.body.size() <= longestInLine;
    const PrintOptions options{.language = target.language,
                               .hidesConstants = target.hidesConstants};
    return (formula.rare ? printFormula(*formula.rare, dialect.longFunction, options) : "") +
           printFormula(formula, isShort ? dialect.shortFunction : dialect.longFunction, options);
}

} // namespace

std::string formulasOf(const ir::Kernel& kernel, const gpu::Target& target) {
    std::set<std::pair<int, ir::Scalar>> called;
    for (const ir::Function* function : {&kernel.body, &kernel.combine})
        ir::walk(function->body, [&](const ir::Instruction& each) {
            if (each.op == ir::Op::Call && ir::builtinAt(each.target).hasFormula())
                called.emplace(each.target, function->typeOf(each.results[0]));
        });
    std::string source;
    for (const auto& [index, type] : called) {
        const ir::Builtin& builtin = ir::builtinAt(index);
        const std::string guard = concat("HAS_", builtin.name, '_', irName(type));
        append(source, "\n#ifndef ", guard, "\n#define ", guard, '\n',
               definitionOf(builtin, type, target, kernel.fastMath), "#endif\n");
    }
    return source;
}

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
           formulasOf(schedules.kernel(), schedules.target()) + printVariant(schedules, variant);
}

std::string gpuEntriesOf(const gpu::Schedules& schedules) {
    std::string source = formulasOf(schedules.kernel(), schedules.target());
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
