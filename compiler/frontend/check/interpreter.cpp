#include "frontend/check/interpreter.h"

#include "ir/fold.h"

namespace brook::frontend {

using namespace ir;

namespace {

// How a block ends, unless it leaves by a label.
constexpr int reachedEnd = -1;
constexpr int gaveUp = -2;

} // namespace

bool Interpreter::run(int64_t& stepsLeft, const Outside& outside) {
    values_.clear();
    for (const ValueInfo& value : function_.values)
        values_.push_back({value.type, value.bits.value_or(0)});
    variables_.clear();
    for (const Variable& variable : function_.variables)
        variables_.emplace_back(variable.contents)
            .resize(std::max(variable.length, 1), {variable.type, 0});
    return run(function_.body, stepsLeft, outside) != gaveUp;
}

int Interpreter::run(const Block& block, int64_t& stepsLeft, const Outside& outside) {
    stepsLeft -= std::ssize(block) + 1;
    if (stepsLeft < 0) return gaveUp;
    for (const Instruction& instruction : block) {
        int left = reachedEnd;
        if (instruction.op == Op::Leave) return instruction.target;
        if (instruction.op == Op::If) {
            left = run(instruction.blocks[valueOf(instruction.operands[0]).bits ? 0 : 1], stepsLeft,
                       outside);
        } else if (instruction.op == Op::Scope || instruction.op == Op::Loop) {
            do left = run(instruction.blocks[0], stepsLeft, outside);
            while (instruction.op == Op::Loop && left == reachedEnd);
            if (left == instruction.target) left = reachedEnd;
        } else if (!execute(instruction, outside)) {
            left = gaveUp;
        }
        if (left != reachedEnd) return left;
    }
    return reachedEnd;
}

bool Interpreter::execute(const Instruction& instruction, const Outside& outside) {
    Constants x;
    for (const Value operand : instruction.operands) x.push_back(valueOf(operand));
    const auto result = [&](size_t index) -> Constant& {
        return values_[instruction.results[index].id];
    };
    const auto slot = [&]() -> Constant& {
        const bool isArray = function_.variables[instruction.target].isArray();
        return variables_[instruction.target][isArray ? x[0].bits : 0];
    };
    if (instruction.op == Op::Set) {
        slot() = x.back();
    } else if (instruction.op == Op::Get) {
        result(0) = slot();
    } else if (instruction.op == Op::Clear) {
        for (Constant& each : variables_[instruction.target]) each.bits = 0;
    } else if (isArithmetic(instruction.op)) {
        result(0) = fold(instruction, result(0).type, x).value();
    } else {
        const std::optional<Constants> results = outside(instruction, x);
        if (!results) return false;
        for (size_t index = 0; index < instruction.results.size(); ++index)
            result(index) = (*results)[index];
    }
    return true;
}

} // namespace brook::frontend
