// The built-ins that are no mere functions of their arguments.
#include "frontend/check/lowerer.h"
#include "frontend/scan/limits.h"
#include "frontend/syntax/desugar.h"
#include "support/text.h"
#include <algorithm>

namespace brook::frontend {

using namespace ir;

void Lowerer::setGroupSize(const Expression& call) {
    const auto sizes = std::span(call.operands).subspan(1);
    if (sizes.empty() || sizes.size() > 3)
        diagnostics_.fail(call.location, "GroupSize takes 1 to 3 arguments");
    std::array<int, 3> box{1, 1, 1};
    groupSize_ = 1;
    for (size_t dimension = 0; dimension < sizes.size(); ++dimension) {
        const int64_t size = checker_.integerValue(*sizes[dimension]);
        if (size < 1 || size > limits::groupSize / groupSize_)
            diagnostics_.fail(sizes[dimension]->location,
                              concat("a group has 1 to ", limits::groupSize, " positions"));
        groupSize_ *= box[dimension] = static_cast<int>(size);
    }
    if (groupSize_ > box[0]) groupBox_ = box;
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

void Lowerer::assertStatically(const Expression& call) {
    if (call.operands.size() != 3) requireArguments(call, "static_assert", 1);
    if (checker_.integerValue(*call.operands[1]) == 0)
        diagnostics_.fail(call.location,
                          concat("this static assertion fails",
                                 call.operands.size() == 3 ? ": " + call.operands[2]->text : ""));
}

std::optional<Operand> Lowerer::callDirective(const Expression& call) {
    const std::string& name = call.operands[0]->name;
    const auto* joining = std::ranges::find(joiningFunctions, name, &JoiningFunction::name);
    if (joining != joiningFunctions.end())
        return isAtomic(joining->op) ? callAtomic(call, *joining) : callInGroup(call, *joining);
    if (name == "instanceInGroup") {
        requireArguments(call, name, 0);
        Values components(maxRank, b_.i32(0));
        for (int dimension = 0; dimension < std::ssize(groupBox_); ++dimension)
            components[dimension] =
                b_.emitValue({.op = Op::InGroup, .index = dimension}, Scalar::I32);
        return arithmetic_.fromComponents(std::move(components));
    }
    if (name == "groupNumber") {
        requireArguments(call, name, 0);
        return arithmetic_.fromComponents({b_.emitValue({.op = Op::GroupNumber}, Scalar::I32)});
    }
    if (name == "syncGroup") {
        requireArguments(call, name, 0);
        b_.emit({.op = Op::Barrier});
    } else if (name == "printf") {
        print(call);
    } else if (name == "assert") {
        assertTrue(call);
    } else if (name == "push") {
        push(call);
    } else if (name == staticAssertCall) {
        assertStatically(call);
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
