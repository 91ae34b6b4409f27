#include "frontend/hidden_outputs.h"

#include "frontend/types.h"
#include "passes/inline.h"

namespace brook::frontend {
namespace {

using namespace ir;

int addOutput(Kernel& kernel, const std::string& name, Scalar type, Role role) {
    kernel.parameters.push_back({.name = name,
                                 .kind = ParameterKind::Output,
                                 .element = Type(type, 1).asElement(),
                                 .role = role});
    return static_cast<int>(kernel.parameters.size()) - 1;
}

void replacePushes(Kernel& kernel, int packed) {
    kernel.parameters[packed].kind = ParameterKind::Scatter;
    kernel.parameters[packed].rank = 1;
    const int output = addOutput(kernel, "cursor", Scalar::I32, Role::Cursor);
    Builder b;
    const int cursor =
        b.variableWith("cursor", b.emitValue({.op = Op::Read, .target = output}, Scalar::I32));
    passes::inlineFunction(
        b, kernel.body,
        [&](const Instruction& instruction, Values operands) -> std::optional<Values> {
            if (infoOf(instruction.op).target != TargetKind::Parameter ||
                instruction.target != packed)
                return std::nullopt;
            if (instruction.op == Op::Push) {
                const Value next = b.get(cursor);
                operands.insert(operands.begin(), next);
                b.emit({.op = Op::Scatter, .target = packed, .operands = std::move(operands)});
                b.set(cursor, b.add(next, b.i32(1)));
            }
            Values zeros;
            for (const Value result : instruction.results)
                zeros.push_back(b.constant(kernel.body.typeOf(result), 0));
            return zeros;
        });
    b.emit({.op = Op::Write, .target = output, .operands = {b.get(cursor)}});
    kernel.body = b.finish();
}

void replaceDiscards(Kernel& kernel) {
    Builder b;
    std::map<int, std::vector<int>> outputs;
    for (int index = 0; index < std::ssize(kernel.parameters); ++index) {
        const Parameter& parameter = kernel.parameters[index];
        if (parameter.kind != ParameterKind::Output) continue;
        for (const Value old :
             b.emit({.op = Op::Read, .target = index}, parameter.element.valueTypes()))
            outputs[index].push_back(b.variableWith(parameter.name, old));
    }
    const int kept = b.variableWith("kept", b.constant(Scalar::U8, 0));
    outputs[addOutput(kernel, "kept", Scalar::U8, Role::Kept)] = {kept};
    b.scope([&](int end) {
        passes::inlineFunction(
            b, kernel.body,
            [&](const Instruction& instruction, const Values& operands) -> std::optional<Values> {
                if (instruction.op == Op::Discard)
                    b.leave(end);
                else if (instruction.op == Op::Write)
                    for (size_t field = 0; field < operands.size(); ++field)
                        b.set(outputs[instruction.target][field], operands[field]);
                else
                    return std::nullopt;
                return Values{};
            });
        b.set(kept, b.constant(Scalar::U8, 1));
    });
    for (const auto& [parameter, variables] : outputs) {
        Values fields;
        for (const int variable : variables) fields.push_back(b.get(variable));
        b.emit({.op = Op::Write, .target = parameter, .operands = fields});
    }
    kernel.body = b.finish();
}

} // namespace

void addHiddenOutputs(Kernel& kernel) {
    for (int index = 0; index < std::ssize(kernel.parameters); ++index)
        if (kernel.parameters[index].role == Role::Packed) replacePushes(kernel, index);
    if (contains(kernel.body.body, Op::Discard)) replaceDiscards(kernel);
}

} // namespace brook::frontend
