#include "frontend/lowerer.h"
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

Values Lowerer::fit(const Item& item, const Type& type) {
    if (item.value) return arithmetic_.convert(*item.value, type, item.location).leaves;
    std::span<const Item> items = item.list;
    Values leaves;
    if (!type.isNumeric()) {
        leaves = fitParts(items, type);
    } else if (items.empty()) {
        leaves = arithmetic_.zero(type).leaves;
    } else {
        for (; !items.empty() && std::ssize(leaves) < type.lanes(); items = items.subspan(1)) {
            const int lanes = items[0].value ? std::max(items[0].value->type.lanes(), 1) : 1;
            appendTo(leaves, fit(items[0], Type(type.scalar(), lanes)));
        }
        leaves = arithmetic_.convert(arithmetic_.fromLanes(leaves), type, item.location).leaves;
    }
    if (!items.empty())
        diagnostics_.fail(items[0].location, concat("too many values for ", quoted(type)));
    return leaves;
}

/// Takes one item, or several where the braces around a struct or an array are left out.
Values Lowerer::fitNext(std::span<const Item>& items, const Type& type) {
    if (items.empty()) return arithmetic_.zero(type).leaves;
    const Item& next = items[0];
    if (next.value && !type.isNumeric() && next.value->type != type) return fitParts(items, type);
    items = items.subspan(1);
    return fit(next, type);
}

Values Lowerer::fitParts(std::span<const Item>& items, const Type& type) {
    Values leaves;
    for (int index = 0; index < type.length(); ++index)
        appendTo(leaves, fitNext(items, type.element()));
    if (type.isStruct())
        for (const Member& member : type.members()) appendTo(leaves, fitNext(items, member.type));
    return leaves;
}

Operand Lowerer::initialValue(const syntax::Variable& variable) {
    const syntax::Type& declared = *variable.type;
    if (!variable.initializer)
        return arithmetic_.zero(checker_.resolve(declared, variable.location));
    const Item initializer = item(*variable.initializer);
    if (declared.kind != syntax::Type::Kind::Array || declared.length || initializer.value) {
        const Type type = checker_.resolve(declared, variable.location);
        return {type, fit(initializer, type)};
    }
    const Type element = checker_.resolve(*declared.element, variable.location);
    Values leaves;
    int64_t length = 0;
    for (std::span<const Item> items = initializer.list; !items.empty(); ++length)
        appendTo(leaves, fitNext(items, element));
    return {checker_.arrayOf(element, length, variable.location), std::move(leaves)};
}

void Lowerer::declare(const syntax::Variable& variable) {
    if (variable.isShared) {
        // Shared variables are arrays in the IR.
        const Type one = Type::arrayOf(checker_.resolve(*variable.type, variable.location), 1);
        places_.emplace(
            &variable,
            Place::allocate(b_, variable.name, one, Storage::Shared).element(b_, b_.i32(0)));
        if (variable.initializer)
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
    const bool isSized = variable.type->kind != syntax::Type::Kind::Array || variable.type->length;
    if (!variable.isConst && (isSized || !variable.initializer)) {
        allocate(checker_.resolve(*variable.type, variable.location));
        if (!variable.initializer) return;
    }
    const Operand initial = initialValue(variable);
    const auto constants = variable.isConst ? constantsOf(initial) : std::nullopt;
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
