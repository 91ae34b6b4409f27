#include "frontend/check/float_positions.h"

#include "passes/remove_dead_code.h"

namespace brook::frontend {

using namespace ir;

void findFloatPositions(Kernel& kernel) {
    if (!contains(kernel.body.body, Op::ConvertPosition)) return;
    Function live = kernel.body;
    passes::removeDeadCode(live);
    std::vector<const Instruction*> definitions(live.values.size());
    walk(live.body, [&](const Instruction& instruction) {
        for (const Value result : instruction.results) definitions[result.id] = &instruction;
        const auto comesFrom = [&](size_t operand, Op op) {
            const Instruction* definition = definitions[instruction.operands[operand].id];
            return definition && definition->op == op ? definition : nullptr;
        };
        if (instruction.op == Op::ConvertPosition) {
            if (const Instruction* position = comesFrom(0, Op::Position))
                kernel.floatDimensions |= 1 << position->index;
            if (const Instruction* position = comesFrom(0, Op::IndexOf))
                kernel.parameters[position->target].floatDimensions |= 1 << position->index;
        } else if (instruction.op == Op::Gather || usesScatterArray(instruction.op)) {
            Parameter& array = kernel.parameters[instruction.target];
            for (int dimension = 0; dimension < array.rank; ++dimension)
                if (comesFrom(dimension, Op::ConvertPosition))
                    array.floatDimensions |= 1 << dimension;
        }
    });
    walk(kernel.body.body, [](Instruction& instruction) {
        if (instruction.op == Op::ConvertPosition) instruction.op = Op::Convert;
    });
}

} // namespace brook::frontend
