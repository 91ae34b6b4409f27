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
    if (const auto found = frame_.evaluated.find(&expression);
        found != frame_.evaluated.end() && found->second.place)
        return found->second.place.value();
    switch (expression.kind) {
    case Kind::Variable: return variable(expression);
    case Kind::Member: return memberOf(place(*expression.operands[0]), expression);
    case Kind::Subscript: return subscript(expression);
    case Kind::Scoped:
        return constantOf(checker_.resolve(*expression.type, expression.location), expression);
    case Kind::Conditional: return conditional(expression, false);
    case Kind::Call: return call(expression);
    case Kind::Unary: return unary(expression);
    case Kind::Binary: return binary(expression);
    case Kind::Assign:
    case Kind::Increment:
    case Kind::PostIncrement: return assign(expression, false);
    default: return Place::ofValue(value(expression));
    }
}

void Lowerer::requireWritable(const Place& target, SourceLocation where) {
    if (!target.whyReadOnly().empty())
        diagnostics_.fail(where, concat("cannot assign to ", target.whyReadOnly()));
}

Place Lowerer::writablePlace(const Expression& expression) {
    Place target = place(expression);
    requireWritable(target, expression.location);
    return target;
}

int Lowerer::parameterNamedBy(const Expression& expression) const {
    if (!routine_ || expression.kind != Kind::Variable) return -1;
    if (frame_.arrays.contains(expression.variable)) return frame_.arrays.at(expression.variable);
    const auto& parameters = routine_->source->parameters;
    const auto found = std::ranges::find(parameters, expression.variable);
    return found == parameters.end() ? -1 : static_cast<int>(found - parameters.begin());
}

Place Lowerer::variable(const Expression& expression) {
    const syntax::Variable& variable = *expression.variable;
    if (const auto found = frame_.places.find(&variable); found != frame_.places.end())
        return found->second;
    const std::string name = quoted(variable.name);
    if (parameterNamedBy(expression) >= 0)
        diagnostics_.fail(expression.location, concat("array ", name, " needs a subscript"));
    if (frame_.function && variable.isLocal && faultCount_ > 0) throw Abandoned{};
    if (!variable.isConst || (variable.isLocal && !variable.initializer))
        diagnostics_.fail(expression.location, concat(name, " is not known at compile time"));
    return frame_.places.emplace(&variable, placeOf(variable, expression.location)).first->second;
}

Place Lowerer::placeOf(const syntax::Variable& constant, SourceLocation use) {
    const KnownValue& known = checker_.valueOf(constant, use);
    // An enumerator is no object, so a `T&` does not bind to it.
    if (constant.isEnumerator) return Place::ofValue({known.type, {b_.constant(known.leaves[0])}});
    return Place::ofConstants(b_, constant.name, known.type, known.leaves)
        .readOnly(concat(quoted(constant.name), ", which is const"));
}

Place Lowerer::constantOf(const Type& owner, const Expression& name) {
    const syntax::Variable* constant =
        owner.isStruct() ? owner.origin().source->lookUp(name.name).constant : nullptr;
    if (!constant)
        diagnostics_.fail(name.location,
                          concat(quoted(name.name), " is no constant of ", quoted(owner)));
    const auto context = checker_.within(owner.origin().arguments, name.location);
    return placeOf(*constant, name.location);
}

Place Lowerer::memberOf(const Place& whole, const Expression& name) {
    const Type& type = whole.type();
    if (type.isStruct()) {
        const auto found = std::ranges::find(type.members(), name.name, &Member::name);
        if (found != type.members().end()) return whole.member(found - type.members().begin());
        if (type.origin().source->lookUp(name.name).constant) return constantOf(type, name);
    } else if (const std::vector<int> components = componentsNamedBy(name.name);
               !components.empty()) {
        if (name.name.size() > 1 || name.name < "w" || type.components() == 1)
            requireKernel("swizzled", name.location);
        if (std::ranges::max(components) < type.components()) return whole.components(components);
    }
    diagnostics_.fail(name.location,
                      concat("no member named ", quoted(name.name), " in ", quoted(type)));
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
        if (result.type().isStruct()) {
            const std::array operands{Item{.location = base->location, .place = result},
                                      argument(*next)};
            result = callSubscript(operands, next->location);
            continue;
        }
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
