// Chooses between an operator that the program overloads, on a struct, an enum or a vector, and
// Brook's own.
#include "frontend/check/dependence.h"
#include "frontend/check/lowerer.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {
namespace {

using syntax::Operator;

template <typename Test> bool hasOperand(const OverloadedCall& call, const Test& test) {
    return std::ranges::any_of(call.arguments,
                               [&](const Offer& each) { return std::invoke(test, each.type); });
}

/// How C++'s own operator takes each of these scalars and enums. Empty if it does not.
std::vector<Match> builtinMatches(const syntax::Expression& expression,
                                  const OverloadedCall& call) {
    using enum syntax::Expression::Kind;
    const Operator op = expression.op;
    const Type& left = call.arguments[0].type;
    if (syntax::compares(op) && left == call.arguments[1].type) return {Match::Exact, Match::Exact};
    const bool assigns = expression.kind != Unary && expression.kind != Binary;
    if (op == Operator::Comma || (assigns && left.isEnum())) return {};
    const bool takesTruths = op == Operator::Not || op == Operator::And || op == Operator::Or;
    std::vector<Match> matches;
    for (const Offer& operand : call.arguments) {
        const ir::Scalar promoted =
            ir::widerOf(ir::Scalar::I32, ir::valueTypeOf(operand.type.scalar()));
        if (!operand.type.isNumeric() ||
            (isFloat(promoted) && (syntax::worksOnBits(op) || op == Operator::Remainder)))
            return {};
        const auto match =
            matchOfNumbers(operand.type, Type(takesTruths ? ir::Scalar::Bool : promoted, 1));
        if (!match) return {};
        matches.push_back(*match);
    }
    if (assigns) matches[0] = Match::Exact;
    return matches;
}

/// The call's operands are enums and scalars, which Brook's own operator would take silently. So
/// only what C++ finds here may count, and all of that must.
std::optional<Choice> chooseForEnums(OverloadedCall call, OverloadResolver& resolver) {
    call.needsExactEnum = true;
    if (auto choice = resolver.choose(call)) return choice;
    std::vector<std::string> names;
    for (const Offer& each : call.arguments)
        names.push_back(each.type.isEnum() ? unqualified(each.type.name()) : "");
    for (const Candidate& each : call.candidates)
        if (!each.isLater && !each.callee->signature() && each.callee->mayTakeEnums(names))
            resolver.refuseUnreadable(call, each);
    return std::nullopt;
}

} // namespace

std::optional<Choice> Lowerer::chooseOperator(const Expression& expression,
                                              std::span<const Item> operands) {
    const syntax::Overloads* overloads = expression.overloads;
    const auto isUsers = [](const Item& each) {
        return each.place && each.place->type().origin().source;
    };
    if (!overloads && std::ranges::none_of(operands, isUsers)) return std::nullopt;
    OverloadedCall call = callOf(operatorNameOf(expression), operands, expression.location);
    call.startsWithObject = true;
    const bool hasStruct = hasOperand(call, &Type::isStruct);
    const bool hasEnum = hasOperand(call, &Type::isEnum);
    const bool hasVector = hasOperand(call, [](const Type& type) { return type.components() > 1; });
    std::optional<Choice> choice;
    // In a kernel, the operators of vectors are always Brook's own.
    if (hasStruct || (hasVector && (hasEnum || arithmetic_.rules() != Rules::Kernel))) {
        call.mayConstruct = hasStruct;
        call.addFunctionsOf(call.arguments[0].type, false);
        syntax::Overloads all;
        if (overloads) all.visible = overloads->namesakes;
        call.addFreeFunctions(&all, checker_);
        choice = resolver_.choose(call);
        // The host's own operators of vectors are templates, which match exactly.
        if (choice && !hasStruct && choice->worst != Match::Exact) choice.reset();
    } else if (hasEnum) {
        call.builtin = builtinMatches(expression, call);
        call.findsLater = checker_.isInTemplate();
        call.addFreeFunctions(overloads, checker_);
        choice = chooseForEnums(call, resolver_);
        // GCC would call it, and Clang would use the built-in one.
        if (choice && overloads && !call.builtin.empty() &&
            std::ranges::count(overloads->later, choice->declared.callee) > 0 &&
            !isTypeDependent(expression))
            diagnostics_.fail(call.location,
                              concat("C++ compilers disagree on whether this calls the ",
                                     quoted(call.name),
                                     " that is declared later; declare that "
                                     "before the template"));
    }
    // A plain enum also has the operators that C gives it, such as `++`.
    const bool needsOverload =
        hasStruct || (hasOperand(call, &Type::isScopedEnum) && call.builtin.empty());
    if (!choice && needsOverload && expression.op != Operator::Comma) resolver_.refuse(call);
    return choice;
}

std::optional<Place> Lowerer::callOperator(const Expression& expression,
                                           std::span<const Item> operands) {
    const std::optional<Choice> choice = chooseOperator(expression, operands);
    if (!choice) return std::nullopt;
    return invoke(*choice, operands, expression.overloads, expression.location);
}

Place Lowerer::callSubscript(std::span<const Item> operands, SourceLocation where) {
    OverloadedCall call = callOf("operator[]", operands, where);
    call.startsWithObject = true;
    call.addFunctionsOf(call.arguments[0].type, false);
    return callBest(call, operands, nullptr);
}

std::optional<Type> Lowerer::enumChosenBy(const Expression& callee,
                                          std::span<const Operand> inputs) {
    const bool chooses = callee.name == "min" || callee.name == "max" || callee.name == "clamp";
    if (!chooses || !inputs[0].type.isEnum() ||
        std::ranges::count(inputs, inputs[0].type, &Operand::type) < std::ssize(inputs))
        return std::nullopt;
    const Type& type = inputs[0].type;
    OverloadedCall less{.name = "operator<",
                        .location = callee.location,
                        .arguments = {{type}, {type}},
                        .builtin = {Match::Exact, Match::Exact}};
    less.findsLater = true; // The host's are templates.
    less.addFreeFunctions(callee.lessThan, checker_);
    if (const auto own = chooseForEnums(less, resolver_)) {
        diagnostics_.refuse(callee.location,
                            {concat(quoted(callee.name), " does not call the 'operator<' of ",
                                    quoted(type), "; choose with '<' and '?:'"),
                             own->declared.callee->location, "it is declared here"});
        throw Abandoned{};
    }
    return type;
}

} // namespace brook::frontend
