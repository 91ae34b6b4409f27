// A reference is a place, which is known when the code is lowered or chosen among a few.
#include "frontend/check/lowerer.h"
#include "support/text.h"

namespace brook::frontend {

using namespace ir;

Place Lowerer::held(const std::string& name, const Operand& value, bool isConst) {
    const std::string why = concat(quoted(name), ", which is const");
    if (isConst && !value.type.holdsArray()) return Place::ofValue(value).readOnly(why);
    const Place place = Place::allocate(b_, name, value.type);
    if (value.type.holdsArray()) place.clear(b_);
    place.store(b_, value.leaves);
    return isConst ? place.readOnly(why) : place;
}

/// What a reference is, if it is bound to this item.
Place Lowerer::boundTo(const Item& item, const std::string& name, const Type& type, bool isConst) {
    const std::optional<Place>& place = item.place;
    if (place && place->type() == type && !place->isTemporary()) {
        if (isConst) return place->readOnly(concat(quoted(name), ", which is const"));
        if (place->whyReadOnly().empty()) return *place;
    }
    if (isConst) return held(name, {type, fit(loaded(item), type)}, true);
    diagnostics_.fail(item.location,
                      concat("a reference that is not const needs a variable of ", quoted(type)));
}

void Lowerer::addAlternative(Alternatives& all, const Place& place, SourceLocation where) {
    if (place.isVariable()) return all.add(b_, place);
    if (place.whyReadOnly().empty())
        diagnostics_.fail(
            where, "a reference that is chosen at run time cannot be to a scatter array's element");
    all.add(b_, held("chosen", place.load(b_), false).readOnly(place.whyReadOnly()));
}

Place Lowerer::referred(const Expression& expression) {
    using enum Expression::Kind;
    if (expression.kind == Assign || expression.kind == Increment) return assign(expression, true);
    return expression.kind == Conditional ? conditional(expression, true) : place(expression);
}

Place Lowerer::eitherOf(Value condition, std::array<Block, 2> blocks,
                        const std::array<Item, 2>& arms) {
    Alternatives both;
    for (size_t arm = 0; arm < 2; ++arm)
        blocks[arm] = b_.capture([&] {
            b_.place(std::move(blocks[arm]));
            addAlternative(both, arms[arm].place.value(), arms[arm].location);
        });
    return both.after(
        b_, b_.capture([&] { b_.placeIf(condition, std::move(blocks[0]), std::move(blocks[1])); }));
}

} // namespace brook::frontend
