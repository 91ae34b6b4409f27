#include "analysis/invariants.h"

#include "ir/builtins.h"

#include <algorithm>
#include <array>

namespace brook::analysis {

using namespace ir;

Invariants::Invariants(const Function& function, std::span<const Parameter> parameters)
    : definitions_(function.values.size()), sizes_(function.values.size()) {
    for (size_t id = 0; id < sizes_.size(); ++id) sizes_[id] = function.values[id].bits ? 1 : 0;
    walk(function.body, [&](const Instruction& instruction) {
        for (size_t field = 0; field < instruction.results.size(); ++field) {
            const Value result = instruction.results[field];
            definitions_[result.id] = &instruction;
            sizes_[result.id] = sizeOf(instruction);
            if (instruction.op != Op::Read) continue;
            const Parameter& parameter = parameters[instruction.target];
            const Scalar stored = parameter.element.fields[field].type;
            sizes_[result.id] =
                parameter.kind == ParameterKind::Constant && memoryTypeOf(stored) == stored;
        }
    });
}

int Invariants::sizeOf(const Instruction& instruction) const {
    constexpr int largestTree = 32;
    if (instruction.op == Op::Extent) return 1;
    if (!isArithmetic(instruction.op)) return 0;
    if (instruction.op == Op::Call) {
        const Builtin& builtin = builtinAt(instruction.target);
        // With fast math, a device computes a formula its own way.
        if (builtin.hasFormula() || builtin.inputCount > 2) return 0;
    }
    int size = 1;
    for (const Value operand : instruction.operands) {
        if (!contains(operand)) return 0;
        size += sizes_[operand.id];
    }
    return size <= largestTree ? size : 0;
}

size_t Invariants::fieldOf(Value value) const {
    const Values& results = definitionOf(value)->results;
    return std::ranges::find(results, value) - results.begin();
}

} // namespace brook::analysis
