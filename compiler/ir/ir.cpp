#include "ir/ir.h"

#include "support/text.h"

#include <algorithm>

namespace brook::ir {
namespace {

uint32_t roundUp(uint32_t size, uint32_t unit) { return (size + unit - 1) / unit * unit; }

} // namespace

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
