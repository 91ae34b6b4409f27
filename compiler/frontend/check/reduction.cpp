#include "frontend/check/reduction.h"

#include "frontend/check/associativity.h"
#include "frontend/check/float_positions.h"
#include "frontend/check/parts.h"
#include "frontend/scan/limits.h"
#include "passes/inline.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {
namespace {

using namespace ir;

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

/// The one input, if the kernel has the parameters of a general reduction, and ignores its
/// position.
std::optional<int> inputToCombine(const Kernel& kernel) {
    const std::vector<Parameter>& parameters = kernel.parameters;
    const auto input = std::ranges::find(parameters, ParameterKind::Input, &Parameter::kind);
    if (std::ranges::count(parameters, ParameterKind::Input, &Parameter::kind) != 1 ||
        std::ranges::count_if(parameters, &Parameter::isWritten) != 1 ||
        contains(kernel.body.body, Op::Position) || contains(kernel.body.body, Op::IndexOf) ||
        input->element.valueTypes() != parameters[kernel.resultParameter()].element.valueTypes())
        return std::nullopt;
    return static_cast<int>(input - parameters.begin());
}

int resultWith(const Kernel& kernel, size_t field) {
    for (int index = 0;; ++index) {
        const Parameter& parameter = kernel.parameters[index];
        if (!parameter.isResult()) continue;
        if (field < parameter.element.fields.size()) return index;
        field -= parameter.element.fields.size();
    }
}

/// `counterexample` says why the body is no general reduction, if it has the parameters of one.
[[noreturn]] void refuseUpdates(const Routine& routine, int result, const Updates& updates,
                                const std::optional<std::string>& counterexample,
                                Diagnostics& diagnostics) {
    const SourceLocation parameter = routine.source->parameters[result]->location;
    const std::string& name = routine.parameters[result].name;
    const std::string form = concat("every update of ", quoted(name), " must be like '", name,
                                    " += value', with one of + * & | ^ min max");
    if (counterexample) {
        diagnostics.error(routine.source->location,
                          concat(quoted(routine.name), ' ', *counterexample));
        diagnostics.note(parameter, concat("to accumulate, ", form,
                                           "; it starts by itself from that operator's identity"));
        throw Abandoned{};
    }
    if (updates.misuses.endsLoop) {
        diagnostics.error(routine.source->location,
                          "a result cannot decide when a loop ends, since no position sees the "
                          "updates of the others");
    } else {
        diagnostics.error(routine.source->location, form);
        diagnostics.note(parameter,
                         concat("or like 'if (value < best) { best = value; at = other; }'"
                                ", or like '",
                                name, " = f(", name,
                                ", value)' with an associative f; no other value or "
                                "condition may depend on a result"));
    }
    if (updates.merges.fault) diagnostics.note(parameter, *updates.merges.fault);
    throw Abandoned{};
}

} // namespace

std::vector<Kernel> splitReduction(const Routine& routine, Kernel kernel,
                                   Diagnostics& diagnostics) {
    const auto refuseIf = [&](bool isFault, const std::string& message) {
        if (isFault) diagnostics.fail(routine.source->location, message);
    };
    const bool isMap = hasOutputs(kernel);
    refuseIf(!isMap &&
                 std::ranges::count(kernel.parameters, ParameterKind::Input, &Parameter::kind) == 0,
             "a reduction needs an input stream");

    const Updates updates = findUpdates(routine);
    std::optional<std::string> counterexample;
    if (const auto input = inputToCombine(kernel);
        input && (updates.faultyField || updates.isAmbiguous)) {
        Kernel general = kernel;
        splitGeneral(general, *input);
        const int result = kernel.resultParameter();
        counterexample =
            findCounterexample(general.combine, result, kernel.parameters[result].element.fields);
        if (!counterexample) return {general};
    }
    if (updates.faultyField)
        refuseUpdates(routine, resultWith(kernel, *updates.faultyField), updates, counterexample,
                      diagnostics);
    refuseIf(updates.misuses.reachesOutput,
             "outputs and messages cannot depend on a result, which is known only "
             "when all positions have run; use it in a later call");

    Reduction reduction = reductionOf(routine, updates);
    const Block& combine = reduction.combine.body;
    bool usesStream = contains(combine, Op::Gather);
    walk(combine, [&](const Instruction& each) {
        usesStream |= each.op == Op::Read && each.target < std::ssize(kernel.parameters) &&
                      kernel.parameters[each.target].role == Role::Shape;
    });
    refuseIf(isMap && usesStream,
             "in a kernel with outputs, the function that merges a result cannot use a gather "
             "array or an extent; pass it constants");
    size_t scalars = 0;
    for (const Parameter& parameter : kernel.parameters)
        if (parameter.isResult()) scalars += parameter.element.fields.size();
    refuseIf(scalars > limits::scalarsInElement,
             concat("a kernel's results may have at most ", limits::scalarsInElement,
                    " scalars together"));
    return partsOf(std::move(kernel), std::move(reduction));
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
    removeBoundaries(kernel.body);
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
