// Makes values of a type from others: casts, constructors and conversions.
#include "frontend/check/lowerer.h"
#include "frontend/syntax/desugar.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {

using namespace ir;

std::vector<const Lowerer::Expression*> Lowerer::componentsOfLiteral(const Expression& cast) {
    const std::string message =
        concat("OpenCL gives each of these values a component, but C++ keeps only the last; write ",
               numericTypeName(cast.type->scalar, cast.type->components), "(...)");
    if (arithmetic_.rules() != Rules::Kernel) diagnostics_.fail(cast.location, message);
    diagnostics_.warning(cast.location, message + ", as it is read here");
    std::vector<const Expression*> components;
    const Expression* rest = cast.operands[0];
    for (; isComma(*rest); rest = rest->operands[0]) components.push_back(rest->operands[1]);
    components.push_back(rest);
    return {components.rbegin(), components.rend()};
}

Operand Lowerer::construct(const Expression& expression) {
    std::vector<const Expression*> operands = expression.operands;
    if (isVectorLiteral(expression)) operands = componentsOfLiteral(expression);
    if (expression.type->kind == syntax::Type::Kind::Void && operands.size() == 1) {
        value(*operands[0]);
        return {};
    }
    return construct(checker_.resolve(*expression.type, expression.location), operands,
                     expression.location);
}

Operand Lowerer::construct(const Type& type, std::span<const Expression* const> operands,
                           SourceLocation where) {
    if (operands.empty()) return {type, defaultValue(type, where)};
    std::vector<Item> items;
    for (const Expression* operand : operands) items.push_back(item(*operand));
    if (items.size() == 1)
        return items[0].value ? converted(items[0], type, true)
                              : Operand{type, fit(items[0], type)};
    if (type.hasConstructors()) return callConstructor(type, items, where);
    if (!type.isNumeric())
        diagnostics_.fail(where, concat(quoted(type), " has no constructor; use a list in braces"));
    Values components;
    for (const Item& part : items) {
        if (!part.value)
            diagnostics_.fail(part.location, "expected a scalar or a vector, not a list");
        const Type partType(type.scalar(), std::max(part.value->type.components(), 1));
        if (partType.components() > 1) requireKernel("made of shorter vectors", part.location);
        std::ranges::copy(converted(part, partType, true).leaves, std::back_inserter(components));
    }
    if (std::ssize(components) != type.components())
        diagnostics_.fail(where,
                          concat(quoted(type), " has ", counted(type.components(), "component"),
                                 ", but is given ", components.size()));
    return {type, std::move(components)};
}

Operand Lowerer::converted(const Item& item, const Type& type, bool isExplicit) {
    const SourceLocation where = item.location;
    Operand given = item.value.value();
    if (given.type != type && (given.type.isStruct() || type.isStruct())) {
        const auto choice = resolver_.conversionOf(offerOf(item), type, isExplicit, where);
        if (choice) given = invoke(*choice, {&item, 1}, nullptr, where).load(b_);
    }
    if (!isExplicit && given.type != type && given.type.isNumeric() && type.isNumeric() &&
        (given.type.isScopedEnum() || type.isScopedEnum()))
        diagnostics_.fail(
            where, concat("only a cast converts ", quoted(given.type), " to ", quoted(type)));
    return isExplicit ? arithmetic_.cast(given, type, where)
                      : arithmetic_.convert(given, type, where);
}

Operand Lowerer::callConstructor(const Type& type, std::span<const Item> arguments,
                                 SourceLocation where) {
    OverloadedCall call = callOf(constructorName, arguments, where);
    call.addFunctionsOf(type, false);
    return callBest(call, arguments, nullptr).load(b_);
}

Place Lowerer::runConstructor(const syntax::Function& constructor, const Type& type) {
    const Place self = Place::allocate(b_, "*this", type);
    self.clear(b_);
    frame_.places.emplace(constructor.self, self);
    std::map<std::string, const Expression*> initializers;
    for (const Expression* call : constructor.initializers) {
        const std::string& name = call->operands[0]->name;
        if (name != selfType) memberOf(self, *call->operands[0]);
        initializers[name] = call;
    }
    const auto initialize = [&](const Place& target, const Expression& call) {
        b_.setLocation(diagnostics_.lineOf(call.location));
        target.store(
            b_,
            construct(target.type(), std::span(call.operands).subspan(1), call.location).leaves);
    };
    const auto other = initializers.find(std::string(selfType));
    if (other != initializers.end()) initialize(self, *other->second);
    for (size_t index = 0; other == initializers.end() && index < type.members().size(); ++index) {
        const Member& member = type.members()[index];
        if (initializers.contains(member.name))
            initialize(self.member(index), *initializers.at(member.name));
        else if (!member.initial.empty() || member.type.hasInitializers())
            self.member(index).store(b_, defaultValue(member, constructor.location));
    }
    runBody(constructor);
    return Place::ofValue(self.load(b_));
}

} // namespace brook::frontend
