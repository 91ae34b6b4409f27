// The built-ins that compute nothing: those of groups, and those of `vout`.
#include "frontend/desugar.h"
#include "frontend/limits.h"
#include "frontend/lowerer.h"
#include "support/text.h"

namespace brook::frontend {

using namespace ir;

void Lowerer::setGroupSize(const Expression& call) {
    const auto sizes = std::span(call.operands).subspan(1);
    if (sizes.empty() || sizes.size() > 3)
        diagnostics_.fail(call.location, "GroupSize takes 1 to 3 arguments");
    for (const Expression* further : sizes.subspan(1))
        if (checker_.integerValue(*further) != 1)
            diagnostics_.fail(further->location, "a group has one dimension, so this must be 1");
    const int64_t size = checker_.integerValue(*sizes[0]);
    if (size < 1 || size > limits::groupSize)
        diagnostics_.fail(sizes[0]->location,
                          concat("a group has 1 to ", limits::groupSize, " positions"));
    groupSize_ = static_cast<int>(size);
}

int Lowerer::packedParameterOf(const Expression& call) {
    const int parameter = parameterNamedBy(*call.operands[1]);
    if (parameter < 0 || routine_->parameters[parameter].role != Role::Packed)
        diagnostics_.fail(call.operands[1]->location,
                          "'push' needs a 'vout' parameter of this kernel");
    return parameter;
}

void Lowerer::push(const Expression& call) {
    requireArguments(call, "push", 1);
    const int parameter = packedParameterOf(call);
    const Instruction pushing{
        .op = Op::Push, .target = parameter, .operands = value(*call.operands[1]).leaves};
    const auto limit = pushesLeft_.find(parameter);
    if (limit == pushesLeft_.end()) {
        b_.emit(pushing);
        return;
    }
    const Value left = b_.get(limit->second);
    b_.ifThen(b_.lt(b_.i32(0), left), [&] {
        b_.set(limit->second, b_.sub(left, b_.i32(1)));
        b_.emit(pushing);
    });
}

std::optional<Operand> Lowerer::callDirective(const Expression& call) {
    const std::string& name = call.operands[0]->name;
    if (name == "instanceInGroup") {
        requireArguments(call, name, 0);
        return arithmetic_.fromLanes(
            {b_.emitValue({.op = Op::Member}, Scalar::I32), b_.i32(0), b_.i32(0), b_.i32(0)});
    }
    if (name == "syncGroup") {
        requireArguments(call, name, 0);
        b_.emit({.op = Op::Barrier});
    } else if (name == "push") {
        push(call);
    } else if (name == groupSizeCall) {
        setGroupSize(call);
    } else if (name == mostPushesCall) {
        const Operand limit = arithmetic_.convert(value(*call.operands[2]), Type(Scalar::I32, 1),
                                                  call.operands[2]->location);
        pushesLeft_[packedParameterOf(call)] = b_.variableWith("pushesLeft", limit.leaves[0]);
    } else {
        return std::nullopt;
    }
    return Operand{};
}

} // namespace brook::frontend
