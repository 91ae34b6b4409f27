#include "frontend/check/lowerer.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {

using namespace ir;

namespace {

void appendTo(Values& all, const Values& more) { all.insert(all.end(), more.begin(), more.end()); }

} // namespace

Lowerer::Item Lowerer::item(const Expression& expression) {
    Item result{expression.location};
    if (expression.kind != Expression::Kind::List) {
        result.value = value(expression);
        return result;
    }
    for (const Expression* operand : expression.operands) result.list.push_back(item(*operand));
    return result;
}

void Lowerer::refuseConstructor(const Type& type, SourceLocation where) {
    diagnostics_.refuse(where, {concat("kernels cannot run the constructor of ", quoted(type),
                                       "; they can only copy its values"),
                                type.constructors().first, "the constructor is here"});
    throw Abandoned{};
}

Values Lowerer::defaultValue(const Type& type, SourceLocation where) {
    if (!type.hasInitializers()) return arithmetic_.zero(type).leaves;
    const Constructors& constructors = type.constructors();
    if (constructors.first != SourceLocation::Unknown && !constructors.hasIdleDefault)
        refuseConstructor(type, where);
    std::span<const Item> none;
    return fitParts(none, type, where);
}

Values Lowerer::fit(const Item& item, const Type& type) {
    if (item.value) return arithmetic_.convert(*item.value, type, item.location).leaves;
    std::span<const Item> items = item.list;
    if (items.empty()) return defaultValue(type, item.location);
    if (type.isStruct() && items.size() == 1 && items[0].value && items[0].value->type == type)
        return items[0].value->leaves;
    const Values leaves = type.isNumeric() ? fitComponents(items, type, item.location)
                                           : fitParts(items, type, item.location);
    if (!items.empty())
        diagnostics_.fail(items[0].location, concat("too many values for ", quoted(type)));
    return leaves;
}

Values Lowerer::fitComponents(std::span<const Item>& items, const Type& type,
                              SourceLocation where) {
    Values leaves;
    for (; !items.empty() && std::ssize(leaves) < type.components(); items = items.subspan(1)) {
        const int components = items[0].value ? std::max(items[0].value->type.components(), 1) : 1;
        appendTo(leaves, fit(items[0], Type(type.scalar(), components)));
    }
    // The host's constructor leaves the other components zero.
    while (arithmetic_.rules() == Rules::Host && leaves.size() > 1 &&
           std::ssize(leaves) < type.components())
        leaves.push_back(b_.like(leaves[0], 0));
    const Type given(type.scalar(), static_cast<int>(leaves.size()));
    return arithmetic_.convert({given, leaves}, type, where).leaves;
}

/// Takes one item, or several where the braces around a struct or an array are left out.
Values Lowerer::fitNext(std::span<const Item>& items, const Type& type, SourceLocation where) {
    if (items.empty()) return defaultValue(type, where);
    const Item& next = items[0];
    if (next.value && !type.isNumeric() && next.value->type != type)
        return fitParts(items, type, where);
    items = items.subspan(1);
    return fit(next, type);
}

Values Lowerer::fitParts(std::span<const Item>& items, const Type& type, SourceLocation where) {
    if (!items.empty() && type.constructors().first != SourceLocation::Unknown)
        refuseConstructor(type, where);
    Values leaves;
    for (int index = 0; index < type.length(); ++index)
        appendTo(leaves, fitNext(items, type.element(), where));
    if (!type.isStruct()) return leaves;
    for (const Member& member : type.members()) {
        if (!items.empty() || member.initial.empty())
            appendTo(leaves, fitNext(items, member.type, where));
        else
            for (const Constant leaf : member.initial) leaves.push_back(b_.constant(leaf));
    }
    return leaves;
}

Operand Lowerer::initialValue(const syntax::Variable& variable) {
    const syntax::Type& declared = *variable.type;
    const Item initializer =
        variable.initializer ? item(*variable.initializer) : Item{variable.location};
    if (declared.kind == syntax::Type::Kind::Auto) {
        const Item& only = initializer.list.size() == 1 ? initializer.list[0] : initializer;
        if (only.value && !only.value->type.isVoid() && !only.value->type.isArray())
            return {only.value->type, only.value->leaves};
    }
    if (declared.kind != syntax::Type::Kind::Array || declared.length || initializer.value ||
        !variable.initializer) {
        const Type type = checker_.resolve(declared, variable.location);
        return {type, fit(initializer, type)};
    }
    const Type element = checker_.resolve(*declared.element, variable.location);
    Values leaves;
    int64_t length = 0;
    for (std::span<const Item> items = initializer.list; !items.empty(); ++length)
        appendTo(leaves, fitNext(items, element, variable.location));
    return {checker_.arrayOf(element, length, variable.location), std::move(leaves)};
}

void Lowerer::declare(const syntax::Variable& variable) {
    if (variable.isShared) {
        // Shared variables are arrays in the IR.
        const Type one = Type::arrayOf(checker_.resolve(*variable.type, variable.location), 1);
        places_.emplace(
            &variable,
            Place::allocate(b_, variable.name, one, Storage::Shared).element(b_, b_.i32(0)));
        if (variable.initializer || one.hasInitializers())
            diagnostics_.fail(variable.location,
                              "a shared variable starts at zero and takes no initializer");
        return;
    }
    // Made first, since an initializer may name its own variable, and may have a fault.
    const auto allocate = [&](const Type& type) {
        const Place place = Place::allocate(b_, variable.name, type);
        place.clear(b_);
        places_.insert_or_assign(&variable, place);
    };
    const syntax::Type& declared = *variable.type;
    const bool takesTypeOfValue = declared.kind == syntax::Type::Kind::Auto ||
                                  (declared.kind == syntax::Type::Kind::Array && !declared.length);
    if (!variable.isConst && !(takesTypeOfValue && variable.initializer)) {
        const Type type = checker_.resolve(declared, variable.location);
        allocate(type);
        if (!variable.initializer && !type.hasInitializers()) return;
    }
    const Operand initial = initialValue(variable);
    const auto constants = variable.isConst ? constantsOf(initial) : std::nullopt;
    if (variable.isStatic && variable.isConst && !constants)
        diagnostics_.error(variable.location,
                           "a static constant's value must be known at compile time");
    if (constants) {
        places_.emplace(&variable, Place::ofConstants(b_, variable.name, initial.type, *constants));
    } else {
        if (!places_.contains(&variable)) allocate(initial.type);
        const auto isZero = [&](Value leaf) { return leaf == b_.like(leaf, 0); };
        if (!std::ranges::all_of(initial.leaves, isZero))
            places_.at(&variable).store(b_, initial.leaves);
    }
    Place& place = places_.at(&variable);
    if (variable.isConst) place = place.readOnly(concat(quoted(variable.name), ", which is const"));
}

std::optional<std::vector<Constant>> Lowerer::constantsOf(const Operand& value) const {
    std::vector<Constant> constants;
    for (const Value leaf : value.leaves) {
        const auto constant = b_.constantOf(leaf);
        if (!constant) return std::nullopt;
        constants.push_back(*constant);
    }
    return constants;
}

KnownValue Lowerer::known(const Operand& value, SourceLocation where) const {
    auto constants = constantsOf(value);
    if (!constants) diagnostics_.fail(where, "this value is not known at compile time");
    return {value.type, std::move(*constants)};
}

KnownValue Lowerer::evaluate(const Expression& expression) {
    return known(value(expression), expression.location);
}

KnownValue Lowerer::evaluate(const syntax::Variable& constant) {
    if (!constant.initializer)
        diagnostics_.fail(constant.location, concat(quoted(constant.name),
                                                    " needs a value here, since a kernel uses it"));
    return known(initialValue(constant), constant.location);
}

} // namespace brook::frontend
