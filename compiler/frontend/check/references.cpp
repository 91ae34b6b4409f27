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
    if (expression.kind != Expression::Kind::Conditional) return place(expression);
    const Value test = condition(*expression.operands[0]);
    std::array<std::optional<Place>, 2> arms;
    std::array<Block, 2> blocks;
    for (size_t arm = 0; arm < 2; ++arm)
        blocks[arm] = b_.capture([&] { arms[arm] = referred(*expression.operands[arm + 1]); });
    const auto inArm = [&](size_t arm, const auto& action) {
        blocks[arm] = b_.capture([&] {
            b_.place(std::move(blocks[arm]));
            action(arms[arm].value());
        });
    };
    if (arms[0].value().type() != arms[1].value().type()) {
        std::array<Operand, 2> values;
        for (size_t arm = 0; arm < 2; ++arm)
            inArm(arm, [&](const Place& each) { values[arm] = each.load(b_); });
        return Place::ofValue(branch(test, std::move(blocks), values, expression.location));
    }
    Alternatives both;
    for (size_t arm = 0; arm < 2; ++arm)
        inArm(arm, [&](const Place& each) { addAlternative(both, each, expression.location); });
    return both.after(
        b_, b_.capture([&] { b_.placeIf(test, std::move(blocks[0]), std::move(blocks[1])); }));
}

} // namespace brook::frontend
