#include "passes/copier.h"

namespace brook::passes {

using namespace ir;

Copier::Copier(Builder& builder, const Function& source)
    : builder_(builder), source_(source), values_(source.values.size()),
      variables_(source.variables.size(), -1), labels_(source.labelCount) {}

void Copier::copy(std::span<const Instruction> instructions, const Replace& replace) {
    for (const Instruction& instruction : instructions) {
        builder_.setLocation(instruction.location);
        if (infoOf(instruction.op).effect == Effect::Control) {
            copyControl(instruction, [&](const Block& nested) { copy(nested, replace); });
            continue;
        }
        Values operands = operandsOf(instruction);
        std::optional<Values> results = replace ? replace(instruction, operands) : std::nullopt;
        if (!results)
            results = builder_.emit(translated(instruction, std::move(operands)),
                                    resultTypesOf(instruction));
        define(instruction, *results);
    }
}

void Copier::copyAroundInnermostLoops(const Block& block,
                                      const std::function<void(const Instruction&)>& copyLoop) {
    for (const Instruction& each : block) {
        builder_.setLocation(each.location);
        if (each.blocks.empty())
            copy({&each, 1});
        else if (each.op == Op::Loop && !contains(each.blocks[0], Op::Loop))
            copyLoop(each);
        else
            copyControl(each,
                        [&](const Block& inner) { copyAroundInnermostLoops(inner, copyLoop); });
    }
}

Value Copier::valueFor(Value original) {
    if (const auto known = source_.constantOf(original)) return builder_.constant(*known);
    return values_[original.id];
}

Values Copier::operandsOf(const Instruction& original) {
    Values operands;
    for (const Value operand : original.operands) operands.push_back(valueFor(operand));
    return operands;
}

std::vector<Scalar> Copier::resultTypesOf(const Instruction& original) const {
    std::vector<Scalar> types;
    for (const Value result : original.results) types.push_back(source_.typeOf(result));
    return types;
}

void Copier::define(const Instruction& original, const Values& results) {
    for (size_t index = 0; index < original.results.size(); ++index)
        values_[original.results[index].id] = results.at(index);
}

int Copier::variableFor(int original) {
    int& variable = variables_[original];
    if (variable < 0) variable = builder_.addVariable(source_.variables[original]);
    return variable;
}

Instruction Copier::translated(const Instruction& original, Values operands) {
    Instruction copy = original;
    copy.operands = std::move(operands);
    if (infoOf(copy.op).target == TargetKind::Variable) copy.target = variableFor(copy.target);
    return copy;
}

void Copier::copyControl(const Instruction& original,
                         const std::function<void(const Block&)>& copyBlock) {
    const auto copyLabelled = [&](int label) {
        labels_[original.target] = label;
        copyBlock(original.blocks[0]);
    };
    if (original.op == Op::Leave) {
        builder_.leave(labels_[original.target]);
    } else if (original.op == Op::Scope) {
        builder_.scope(copyLabelled);
    } else if (original.op == Op::Loop) {
        builder_.loop(copyLabelled);
    } else if (const auto known = builder_.constantOf(valueFor(original.operands[0]))) {
        copyBlock(original.blocks[known->bits ? 0 : 1]);
    } else {
        builder_.ifThen(
            valueFor(original.operands[0]), [&] { copyBlock(original.blocks[0]); },
            [&] { copyBlock(original.blocks[1]); });
    }
}

} // namespace brook::passes
