#include "frontend/check/launchable.h"

#include "frontend/check/float_positions.h"
#include "frontend/check/hidden_outputs.h"
#include "frontend/check/parts.h"
#include "frontend/check/reduction.h"
#include "frontend/check/shape_parameters.h"
#include "frontend/scan/limits.h"
#include "passes/pipeline.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {
namespace {

using ir::ParameterKind;

void requireLaunchable(const Routine& routine, const ir::Kernel& kernel, Diagnostics& diagnostics) {
    const auto refuseIf = [&](bool isFault, const std::string& message) {
        if (isFault) diagnostics.fail(routine.source->location, message);
    };
    const ir::Block& body = kernel.body.body;
    const size_t sharedBytes = kernel.body.arrayBytes(ir::Storage::Shared);
    const auto packedCount =
        std::ranges::count(kernel.parameters, ir::Role::Packed, &ir::Parameter::role);
    const auto has = [&](ParameterKind kind) {
        return std::ranges::count(kernel.parameters, kind, &ir::Parameter::kind) > 0;
    };
    refuseIf(kernel.groupSize == 0 && (sharedBytes > 0 || contains(body, ir::needsGroup)),
             "'shared' and the functions of groups need Attribute[GroupSize(n, 1, 1)] before this "
             "kernel");
    refuseIf(sharedBytes > limits::sharedBytes,
             concat("a group may share at most ", limits::sharedBytes, " bytes"));
    refuseIf(kernel.body.arrayBytes(ir::Storage::Private) * kernel.groupSize >
                 limits::localBytesInGroup,
             concat("a group's local arrays may have at most ", limits::localBytesInGroup,
                    " bytes together"));
    const bool onlyReduces = kernel.isReduction() && !hasOutputs(kernel);
    refuseIf(onlyReduces && (kernel.groupSize > 0 || contains(body, ir::Op::Discard)),
             "a reduction cannot have groups or discard");
    refuseIf(onlyReduces && contains(body, ir::Op::Report),
             "a reduction cannot use printf or assert");
    refuseIf(kernel.isReduction() && (packedCount > 0 || contains(body, ir::Op::Discard)),
             "a kernel with a 'reduce' parameter cannot push or discard");
    refuseIf(packedCount > 0 && (has(ParameterKind::Scatter) || contains(body, ir::Op::Discard)),
             "a kernel with a 'vout' parameter cannot scatter or discard");
    refuseIf(packedCount > 0 && !has(ParameterKind::Input) &&
                 packedCount == std::ranges::count_if(kernel.parameters, &ir::Parameter::isWritten),
             "a kernel with a 'vout' parameter needs an input or an output stream to run over");
    refuseIf(
        kernel.parameters.size() + packedCount > limits::parameters,
        concat("a kernel may have at most ", limits::parameters,
               " parameters, with one more for each 'vout' and each stream whose extent it asks"));
}

} // namespace

bool isLaunchable(const Routine& routine) {
    const syntax::Function& function = *routine.source;
    const auto has = [&](const auto& predicate) {
        return std::ranges::any_of(function.parameters, predicate);
    };
    const auto isOutput = [](const syntax::Variable* parameter) {
        const syntax::Marks marks = parameter->marks;
        return marks.isReduce || (marks.isOut && (marks.isStream || parameter->type->kind ==
                                                                        syntax::Type::Kind::Array));
    };
    if (!routine.returnType.isVoid()) return false;
    if (has(isOutput)) return true;
    return (function.isPrototype || contains(routine.function.body, ir::Op::Report)) &&
           has([](const syntax::Variable* parameter) { return parameter->marks.isStream; }) &&
           !has([](const syntax::Variable* parameter) { return parameter->marks.isOut; });
}

std::vector<ir::Kernel> kernelsOf(Routine routine, Checker& checker,
                                  const ir::PassObserver& observer) {
    addShapeParameters(routine);
    Diagnostics& diagnostics = checker.diagnostics();
    const ir::Location location = diagnostics.lineOf(routine.source->location);
    ir::Kernel kernel{.name = routine.name,
                      .files = diagnostics.files(),
                      .location = location,
                      .parameters = routine.parameters,
                      .groupSize = routine.groupSize,
                      .groupBox = routine.groupBox,
                      .body = routine.function,
                      .combine = {},
                      .identity = {}};
    if (routine.source->isPrototype) return {kernel};
    removeBoundaries(kernel.body);
    requireLaunchable(routine, kernel, diagnostics);
    findFloatPositions(kernel);
    std::vector<ir::Kernel> parts;
    if (kernel.isReduction())
        parts = splitReduction(routine, std::move(kernel), diagnostics);
    else
        parts.push_back(std::move(kernel));
    for (ir::Kernel& part : parts) {
        addHiddenOutputs(part, checker.messages());
        part.observer = observer;
        part = passes::finishLowering(std::move(part));
    }
    return parts;
}

} // namespace brook::frontend
