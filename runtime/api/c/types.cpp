#include "api/c/types.h"

#include "ir/scalar.h"
#include "support/text.h"

#include <algorithm>
#include <map>
#include <span>

namespace brook::runtime::c {
namespace {

using TypesByName = std::map<std::string, brook_type, std::less<>>;

TypesByName describeBuiltInTypes() {
    TypesByName types;
    for (const ir::ScalarInfo& info : ir::scalarTable) {
        const brook_type* scalar = nullptr;
        for (size_t length = 1; length <= 4; ++length) {
            const std::string suffix = scalar ? concat(length) : "";
            auto& [name, type] = *types.try_emplace(concat(info.brookName, suffix)).first;
            type = {name.c_str(),
                    scalar ? BROOK_VECTOR : BROOK_SCALAR,
                    length * info.size,
                    info.size,
                    scalar,
                    scalar ? length : 0,
                    nullptr,
                    0};
            if (!scalar) scalar = &type;
        }
    }
    return types;
}

std::span<const brook_field> fieldsOf(const brook_type& type) {
    return {type.fields, type.field_count};
}

} // namespace

const brook_type* builtInType(std::string_view name) {
    static const TypesByName& types = *new TypesByName(describeBuiltInTypes());
    const auto found = types.find(name);
    return found == types.end() ? nullptr : &found->second;
}

const brook_type* TypeTable::describe(const module::Type& type) {
    if (type.isNumeric())
        return builtInType(concat(type.scalar, type.components > 1 ? concat(type.components) : ""));
    brook_type& described = types_.emplace_back(brook_type{
        type.name.c_str(), BROOK_STRUCT, type.size, type.alignment, nullptr, 0, nullptr, 0});
    if (type.isArray()) {
        described.kind = BROOK_ARRAY;
        described.element = describe(type.members.at(0).type);
        described.length = type.length;
        return &described;
    }
    std::vector<brook_field>& fields = fields_.emplace_back();
    for (const module::Member& member : type.members)
        fields.push_back({member.name.c_str(), member.offset, describe(member.type)});
    described.fields = fields.data();
    described.field_count = fields.size();
    return &described;
}

const brook_type* partNamed(const brook_type& type, std::string_view name) {
    if (type.name == name) return &type;
    for (const brook_field& field : fieldsOf(type))
        if (const brook_type* part = partNamed(*field.type, name)) return part;
    return type.element ? partNamed(*type.element, name) : nullptr;
}

bool haveSameLayout(const brook_type& one, const brook_type& other) {
    if (&one == &other) return true;
    if (std::string_view(one.name) != other.name || one.kind != other.kind) return false;
    if (one.element) return haveSameLayout(*one.element, *other.element);
    return std::ranges::equal(
        fieldsOf(one), fieldsOf(other), [](const brook_field& first, const brook_field& second) {
            return std::string_view(first.name) == second.name && first.offset == second.offset &&
                   haveSameLayout(*first.type, *second.type);
        });
}

detail::ElementType elementTypeOf(const brook_type& type) {
    const bool isNumeric = type.kind == BROOK_SCALAR || type.kind == BROOK_VECTOR;
    return {type.size, isNumeric ? type.name : nullptr, isNumeric ? nullptr : type.name};
}

} // namespace brook::runtime::c
