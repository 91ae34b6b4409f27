#include "ir/ir.h"

#include "support/text.h"

#include <algorithm>
#include <array>

namespace brook::ir {
namespace {

constexpr std::array ops{
#define BROOK_OP(name, text, target, effect, blocks)                                               \
    OpInfo{Op::name, text, TargetKind::target, Effect::effect, blocks},
#include "ir/ops.def"
};

uint32_t roundUp(uint32_t size, uint32_t unit) { return (size + unit - 1) / unit * unit; }

} // namespace

const OpInfo& infoOf(Op op) { return ops[static_cast<size_t>(op)]; }

const OpInfo* findOp(std::string_view name) {
    const auto* found = std::ranges::find(ops, name, &OpInfo::name);
    return found == ops.end() ? nullptr : found;
}

Op opOf(Join join) {
    constexpr std::array all{Op::Add, Op::Mul, Op::Min, Op::Max, Op::And, Op::Or, Op::Xor};
    return all.at(static_cast<size_t>(join) - 1);
}

std::optional<Constant> Function::constantOf(Value value) const {
    const ValueInfo& info = values[value.id];
    if (!info.bits) return std::nullopt;
    return Constant{info.type, *info.bits};
}

size_t Function::arrayBytes(Storage storage) const {
    size_t bytes = 0;
    for (const Variable& variable : variables)
        if (variable.storage == storage) bytes += size_t{sizeOf(variable.type)} * variable.length;
    return bytes;
}

std::vector<Scalar> Element::valueTypes() const {
    std::vector<Scalar> types;
    types.reserve(fields.size());
    for (const Field& field : fields) types.push_back(valueTypeOf(field.type));
    return types;
}

Element packedElement(const std::vector<Scalar>& types) {
    Element element;
    uint32_t alignment = 1;
    for (const Scalar type : types) {
        const uint32_t offset = roundUp(element.size, sizeOf(type));
        element.fields.push_back({type, offset});
        element.size = offset + sizeOf(type);
        alignment = std::max(alignment, sizeOf(type));
    }
    element.size = roundUp(element.size, alignment);
    return element;
}

std::string Kernel::describe(Location place) const {
    if (place.line == 0) place = location;
    return place.file < std::ssize(files) ? concat(files[place.file], ':', place.line) : name;
}

int Kernel::resultParameter() const {
    const auto found = std::ranges::find(parameters, ParameterKind::Result, &Parameter::kind);
    return found == parameters.end() ? -1 : static_cast<int>(found - parameters.begin());
}

size_t countInstructions(const Block& block) {
    size_t count = 0;
    walk(block, [&](const Instruction&) { ++count; });
    return count;
}

bool contains(const Block& block, bool (*isWanted)(Op)) {
    bool found = false;
    walk(block, [&](const Instruction& instruction) { found |= isWanted(instruction.op); });
    return found;
}

bool contains(const Block& block, Op op) {
    bool found = false;
    walk(block, [&](const Instruction& instruction) { found |= instruction.op == op; });
    return found;
}

} // namespace brook::ir
