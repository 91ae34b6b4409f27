#include "frontend/check/lowerer.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {

using namespace ir;
using Kind = syntax::Expression::Kind;

namespace {

/// Empty if the letters are no swizzle.
std::vector<int> componentsNamedBy(std::string_view letters) {
    for (const std::string_view names : {"xyzw", "rgba"}) {
        if (letters.size() > names.size() || letters.find_first_not_of(names) != std::string::npos)
            continue;
        std::vector<int> components;
        for (const char letter : letters)
            components.push_back(static_cast<int>(names.find(letter)));
        return components;
    }
    return {};
}

} // namespace

Place Lowerer::place(const Expression& expression) {
    switch (expression.kind) {
    case Kind::Variable: return variable(expression);
    case Kind::Member: return member(expression);
    case Kind::Subscript: return subscript(expression);
    default: return Place::ofValue(value(expression));
    }
}

Place Lowerer::writablePlace(const Expression& expression) {
    Place target = place(expression);
    if (!target.whyReadOnly().empty())
        diagnostics_.fail(expression.location, concat("cannot assign to ", target.whyReadOnly()));
    return target;
}

int Lowerer::parameterNamedBy(const Expression& expression) const {
    if (!routine_ || expression.kind != Kind::Variable) return -1;
    const auto& parameters = routine_->source->parameters;
    const auto found = std::ranges::find(parameters, expression.variable);
    return found == parameters.end() ? -1 : static_cast<int>(found - parameters.begin());
}

Place Lowerer::variable(const Expression& expression) {
    const syntax::Variable& variable = *expression.variable;
    if (const auto found = places_.find(&variable); found != places_.end()) return found->second;
    const std::string name = quoted(variable.name);
    if (parameterNamedBy(expression) >= 0)
        diagnostics_.fail(expression.location, concat("array ", name, " needs a subscript"));
    if (routine_ && variable.isLocal && hasFault_) throw Abandoned{};
    if (!variable.isConst || (variable.isLocal && !variable.initializer))
        diagnostics_.fail(expression.location, concat(name, " is not known at compile time"));
    const KnownValue& constant = checker_.valueOf(variable, expression.location);
    Place place = Place::ofConstants(b_, variable.name, constant.type, constant.leaves)
                      .readOnly(concat(name, ", which is const"));
    places_.emplace(&variable, place);
    return place;
}

Place Lowerer::member(const Expression& expression) {
    const Place whole = place(*expression.operands[0]);
    const Type& type = whole.type();
    if (type.isStruct()) {
        const auto found = std::ranges::find(type.members(), expression.name, &Member::name);
        if (found != type.members().end()) return whole.member(found - type.members().begin());
    } else if (const std::vector<int> components = componentsNamedBy(expression.name);
               !components.empty()) {
        if (std::ranges::max(components) < type.components()) return whole.components(components);
    }
    diagnostics_.fail(expression.location,
                      concat("no member named ", quoted(expression.name), " in ", quoted(type)));
}

/// Takes one vector, or as many scalars as the array has dimensions, from the front of
/// `subscripts`.
Place Lowerer::arrayElement(int parameter, std::span<const Expression* const>& subscripts) {
    const Parameter& array = routine_->parameters[parameter];
    const bool isScatter = array.kind == ParameterKind::Scatter;
    const SourceLocation where = subscripts[0]->location;
    Values coordinates;
    while (std::ssize(coordinates) < array.rank) {
        if (subscripts.empty())
            diagnostics_.fail(where,
                              concat(quoted(array.name), " has ", array.rank,
                                     " dimensions; give a subscript for each, or one vector"));
        const Expression& next = *subscripts[0];
        subscripts = subscripts.subspan(1);
        Values components = arithmetic_.subscripts(value(next), isScatter, next.location);
        components.resize(std::min(components.size(), array.rank - coordinates.size()));
        coordinates.insert(coordinates.begin(), components.begin(), components.end());
    }
    const Type& type = routine_->types[parameter];
    if (isScatter) return Place::ofScatter(type, parameter, std::move(coordinates));
    const Values leaves = b_.emit({.op = Op::Gather, .target = parameter, .operands = coordinates},
                                  array.element.valueTypes());
    return Place::ofValue({type, leaves})
        .readOnly(concat("gather array ", quoted(array.name), "; declare it 'out' to scatter"));
}

Place Lowerer::subscript(const Expression& expression) {
    std::vector<const Expression*> chain;
    const Expression* base = &expression;
    for (; base->kind == Kind::Subscript; base = base->operands[0])
        chain.push_back(base->operands[1]);
    std::ranges::reverse(chain);
    std::span<const Expression* const> subscripts = chain;

    const int parameter = parameterNamedBy(*base);
    const bool isArray = parameter >= 0 && routine_->parameters[parameter].rank > 0;
    Place result = isArray ? arrayElement(parameter, subscripts) : place(*base);
    for (const Expression* next : subscripts) {
        if (!result.type().isArray() && result.type().components() < 2)
            diagnostics_.fail(next->location, concat(quoted(result.type()), " takes no subscript"));
        const Operand index = value(*next);
        if (index.type.components() != 1)
            diagnostics_.fail(next->location,
                              concat("this subscript must be a scalar, not ", quoted(index.type)));
        const Value position = arithmetic_.subscripts(index, false, next->location)[0];
        const int count =
            result.type().isArray() ? result.type().length() : result.type().components();
        if (const auto known = b_.constantOf(position);
            known && known->bits >= static_cast<uint64_t>(count))
            diagnostics_.warning(next->location,
                                 concat("this subscript is outside ", quoted(result.type()),
                                        ", so it selects element ",
                                        known->asInteger() < 0 ? 0 : count - 1));
        result = result.element(b_, position);
    }
    return result;
}

} // namespace brook::frontend
