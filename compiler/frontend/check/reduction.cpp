#include "frontend/check/reduction.h"

#include "frontend/check/accumulation.h"
#include "frontend/check/associativity.h"
#include "frontend/check/float_positions.h"
#include "ir/fold.h"
#include "passes/inline.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {
namespace {

using namespace ir;

Constant identityFor(Accumulation accumulation, Scalar type) {
    return convertConstant(
        identityOf(accumulation.op, accumulation.isOfTruths ? Scalar::Bool : type), type);
}

/// The value that the result has when a position's body starts. If the update is unconditional, it
/// is one that leaves any other operand unchanged, even -0 or a NaN.
Constant startOf(Accumulation accumulation, Scalar type) {
    return accumulation.isUnconditional && !accumulation.isOfTruths
               ? vanishingValueOf(accumulation.op, type)
               : identityFor(accumulation, type);
}

void splitAccumulating(Kernel& kernel, const std::vector<Accumulation>& fields) {
    const int result = kernel.resultParameter();
    const std::vector<Scalar> types = kernel.parameters[result].element.valueTypes();
    Builder body;
    Builder combine;
    const Values left = combine.emit({.op = Op::Read, .target = result, .index = 0}, types);
    const Values right = combine.emit({.op = Op::Read, .target = result, .index = 1}, types);
    Values starts;
    Values joined;
    for (size_t field = 0; field < types.size(); ++field) {
        const Op op = fields[field].op;
        const Scalar wide =
            fields[field].isOfTruths ? Scalar::Bool : widerOf(types[field], Scalar::I32);
        const Value a = combine.convert(left[field], wide);
        joined.push_back(combine.convert(combine.binary(op, a, combine.convert(right[field], wide)),
                                         types[field]));
        starts.push_back(body.constant(startOf(fields[field], types[field])));
        kernel.identity.push_back(identityFor(fields[field], types[field]));
    }
    combine.emit({.op = Op::Write, .target = result, .operands = joined});
    passes::inlineFunction(body, kernel.body, [&](const Instruction& instruction, const Values&) {
        const bool isOldValue = instruction.op == Op::Read && instruction.target == result;
        return isOldValue ? std::optional(starts) : std::nullopt;
    });
    kernel.body = body.finish();
    kernel.combine = combine.finish();
}

void splitGeneral(Kernel& kernel, int input) {
    const int result = kernel.resultParameter();
    const std::vector<Scalar> types = kernel.parameters[result].element.valueTypes();
    Builder combine;
    passes::inlineFunction(
        combine, kernel.body,
        [&](const Instruction& instruction, const Values&) -> std::optional<Values> {
            if (instruction.op != Op::Read || instruction.target != input) return std::nullopt;
            return combine.emit({.op = Op::Read, .target = result, .index = 1}, types);
        });
    Builder body;
    const Values element = body.emit({.op = Op::Read, .target = input}, types);
    body.emit({.op = Op::Write, .target = result, .operands = element});
    kernel.body = body.finish();
    kernel.combine = combine.finish();
}

} // namespace

void splitReduction(const Routine& routine, Kernel& kernel, Diagnostics& diagnostics) {
    const syntax::Function& source = *routine.source;
    int result = -1;
    std::vector<int> inputs;
    for (int index = 0; index < std::ssize(kernel.parameters); ++index) {
        const Parameter& parameter = kernel.parameters[index];
        if (parameter.kind == ParameterKind::Input) inputs.push_back(index);
        if (!parameter.isWritten()) continue;
        if (result >= 0 || parameter.kind != ParameterKind::Result)
            diagnostics.fail(source.parameters[index]->location,
                             "a reduction has one 'reduce' parameter and no other output");
        result = index;
    }
    if (inputs.empty()) diagnostics.fail(source.location, "a reduction needs an input stream");

    const bool usesPosition =
        contains(kernel.body.body, Op::Position) || contains(kernel.body.body, Op::IndexOf);
    const bool canCombine = inputs.size() == 1 && !usesPosition &&
                            kernel.parameters[inputs[0]].element.valueTypes() ==
                                kernel.parameters[result].element.valueTypes();
    const auto accumulations = findAccumulations(routine);
    std::optional<std::string> counterexample;
    if (canCombine && (!accumulations || accumulations->isAmbiguous)) {
        Kernel general = kernel;
        splitGeneral(general, inputs[0]);
        counterexample = findCounterexample(general);
        if (!counterexample) {
            kernel = std::move(general);
            return;
        }
    }
    if (accumulations) return splitAccumulating(kernel, accumulations->fields);

    const std::string& name = kernel.parameters[result].name;
    const std::string form = concat("every update of ", quoted(name), " must be like '", name,
                                    " += value', with one of + * & | ^ min max");
    diagnostics.error(source.location,
                      counterexample ? concat(quoted(routine.name), ' ', *counterexample) : form);
    diagnostics.note(source.parameters[result]->location,
                     counterexample ? concat("to accumulate, ", form,
                                             "; it starts by itself from that operator's identity")
                                    : "any other reduction has one input, of the result's type, "
                                      "and does not use its position");
    throw Abandoned{};
}

Kernel stepOf(const Routine& routine, Diagnostics& diagnostics) {
    const Location location = diagnostics.lineOf(routine.source->location);
    std::string name = routine.source->name;
    Kernel kernel{.name = name.insert(name.size() - unqualified(name).size(), "brook_step_"),
                  .files = diagnostics.files(),
                  .location = location,
                  .parameters = routine.parameters,
                  .body = routine.function,
                  .combine = {},
                  .identity = {}};
    std::vector<Parameter>& parameters = kernel.parameters;
    const int result = kernel.resultParameter();
    if (result < 0 || parameters.size() != 2 || routine.source->isPrototype)
        diagnostics.fail(
            routine.source->location,
            "streamGatherOp and streamScatterOp need a reduction of this file with two parameters");
    findFloatPositions(kernel);
    parameters[result].kind = ParameterKind::Output;
    if (result == 0) {
        std::swap(parameters[0], parameters[1]);
        walk(kernel.body.body, [](Instruction& instruction) {
            if (infoOf(instruction.op).target == TargetKind::Parameter)
                instruction.target = 1 - instruction.target;
        });
    }
    return kernel;
}

} // namespace brook::frontend
