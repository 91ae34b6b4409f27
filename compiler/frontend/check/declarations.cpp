#include "frontend/check/interpreter.h"
#include "frontend/check/lowerer.h"
#include "frontend/scan/limits.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {

using namespace ir;

namespace {

void appendTo(Values& all, const Values& more) { all.insert(all.end(), more.begin(), more.end()); }

} // namespace

Lowerer::Item Lowerer::item(const Expression& expression) {
    if (expression.kind != Expression::Kind::List || frame_.evaluated.contains(&expression)) {
        Item result = argument(expression);
        if (result.place || result.array >= 0) result.value = valueOf(result);
        return result;
    }
    Item result{expression.location};
    for (const Expression* operand : expression.operands) result.list.push_back(item(*operand));
    return result;
}

Values Lowerer::defaultValue(const Type& type, SourceLocation where) {
    if (!type.hasInitializers()) return arithmetic_.zero(type).leaves;
    if (type.hasConstructors()) return callConstructor(type, {}, where).leaves;
    Values leaves;
    if (type.isArray()) {
        const Values element = defaultValue(type.element(), where);
        for (int index = 0; index < type.length(); ++index) appendTo(leaves, element);
    } else {
        for (const Member& member : type.members()) appendTo(leaves, defaultValue(member, where));
    }
    return leaves;
}

Values Lowerer::defaultValue(const Member& member, SourceLocation where) {
    if (member.initial.empty()) return defaultValue(member.type, where);
    Values leaves;
    for (const Constant leaf : member.initial) leaves.push_back(b_.constant(leaf));
    return leaves;
}

Values Lowerer::fit(const Item& item, const Type& type) {
    if (item.value) return converted(item, type).leaves;
    std::span<const Item> items = item.list;
    if (items.empty()) return defaultValue(type, item.location);
    if (type.isStruct() && items.size() == 1 && items[0].value && items[0].value->type == type)
        return items[0].value->leaves;
    if (type.isEnum() && items.size() == 1 && items[0].value)
        return converted(items[0], type, true).leaves;
    if (type.hasConstructors()) return callConstructor(type, items, item.location).leaves;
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
    while (arithmetic_.rules() != Rules::Kernel && leaves.size() > 1 &&
           std::ssize(leaves) < type.components())
        leaves.push_back(b_.like(leaves[0], 0));
    const Type given(type.scalar(), static_cast<int>(leaves.size()));
    return arithmetic_.convert({given, leaves}, type, where).leaves;
}

/// Takes one item, or several where the braces around a struct or an array are left out.
Values Lowerer::fitNext(std::span<const Item>& items, const Type& type, SourceLocation where) {
    if (items.empty()) return defaultValue(type, where);
    const Item& next = items[0];
    if (next.value && !type.isNumeric() && !type.hasConstructors() && next.value->type != type)
        return fitParts(items, type, where);
    items = items.subspan(1);
    return fit(next, type);
}

Values Lowerer::fitParts(std::span<const Item>& items, const Type& type, SourceLocation where) {
    Values leaves;
    for (int index = 0; index < type.length(); ++index)
        appendTo(leaves, fitNext(items, type.element(), where));
    if (!type.isStruct()) return leaves;
    for (const Member& member : type.members())
        appendTo(leaves,
                 items.empty() ? defaultValue(member, where) : fitNext(items, member.type, where));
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

void Lowerer::declareShared(const syntax::Variable& variable) {
    // Shared variables are arrays in the IR.
    const Type one = Type::arrayOf(checker_.resolve(*variable.type, variable.location), 1);
    frame_.places.emplace(
        &variable, Place::allocate(b_, variable.name, one, Storage::Shared).element(b_, b_.i32(0)));
    if (variable.initializer ||
        (one.hasInitializers() &&
         !Lowerer(checker_, Rules::Host).startsAtZero(one, variable.location)))
        diagnostics_.fail(variable.location,
                          "a shared variable starts at zero and takes no initializer");
}

bool Lowerer::startsAtZero(const Type& type, SourceLocation where) {
    if (type.isArray()) return startsAtZero(type.element(), where);
    return std::ranges::all_of(known({type, defaultValue(type, where)}, where).leaves,
                               [](Constant leaf) { return leaf.bits == 0; });
}

void Lowerer::declareAs(const syntax::Variable& variable, const Item& given) {
    const bool isAuto = variable.type->kind == syntax::Type::Kind::Auto && given.place;
    const Type type =
        isAuto ? given.place->type() : checker_.resolve(*variable.type, variable.location);
    const bool isConst = variable.isConst || (takesConstness(*variable.type) &&
                                              offerOf(given).category == Offer::Category::Constant);
    frame_.places.emplace(
        &variable, variable.isReference
                       ? boundTo(given, variable.name, type, isConst)
                       : held(variable.name, {type, fit(loaded(given), type)}, variable.isConst));
}

void Lowerer::declareReference(const syntax::Variable& variable) {
    if (!variable.initializer) throw Abandoned{}; // Clang has reported it.
    const Expression& target = *variable.initializer;
    declareAs(variable, target.kind == Expression::Kind::List
                            ? item(target)
                            : Item{.location = target.location, .place = referred(target)});
}

void Lowerer::declare(const syntax::Variable& variable) {
    if (variable.isShared) return declareShared(variable);
    if (variable.isReference) return declareReference(variable);
    // Made first, since an initializer may name its own variable, and may have a fault.
    const auto allocate = [&](const Type& type) {
        const Place place = Place::allocate(b_, variable.name, type);
        place.clear(b_);
        frame_.places.insert_or_assign(&variable, place);
    };
    const syntax::Type& declared = *variable.type;
    const bool takesTypeOfValue = declared.kind == syntax::Type::Kind::Auto ||
                                  (declared.kind == syntax::Type::Kind::Array && !declared.length);
    if (!variable.isConst && !(takesTypeOfValue && variable.initializer)) {
        const Type type = checker_.resolve(declared, variable.location);
        allocate(type);
        if (!variable.initializer && !type.hasInitializers()) return;
    }
    const size_t callsBefore = callCount_;
    const Operand initial = initialValue(variable);
    auto constants = variable.isConst ? constantsOf(initial) : std::nullopt;
    if (variable.isStatic && variable.isConst && !constants) {
        if (callCount_ == callsBefore)
            diagnostics_.error(variable.location,
                               "a static constant's value must be known at compile time");
        else
            constants = checker_.valueOf(variable, variable.location).leaves;
    }
    if (constants) {
        frame_.places.emplace(&variable,
                              Place::ofConstants(b_, variable.name, initial.type, *constants));
    } else {
        if (!frame_.places.contains(&variable)) allocate(initial.type);
        const auto isZero = [&](Value leaf) { return leaf == b_.like(leaf, 0); };
        if (!std::ranges::all_of(initial.leaves, isZero))
            frame_.places.at(&variable).store(b_, initial.leaves);
    }
    Place& place = frame_.places.at(&variable);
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
    if (auto constants = constantsOf(value)) return {value.type, std::move(*constants)};
    // Functions have variables and loops, which the builder does not fold.
    Interpreter interpreter(b_.function());
    int64_t stepsLeft = limits::stepsOfConstant;
    if (!interpreter.run(stepsLeft, [](const auto&, const auto&) { return std::nullopt; }))
        diagnostics_.fail(where, stepsLeft < 0 ? concat("computing a constant may take at most ",
                                                        limits::stepsOfConstant, " operations")
                                               : "this value is not known at compile time");
    KnownValue result{value.type, {}};
    for (const Value leaf : value.leaves) result.leaves.push_back(interpreter.valueOf(leaf));
    return result;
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
