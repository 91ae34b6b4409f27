#include "frontend/check/lowerer.h"
#include "frontend/check/merges.h"
#include "frontend/check/table_builtins.h"
#include "frontend/syntax/desugar.h"
#include "passes/inline.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {

using namespace ir;
using Kind = syntax::Expression::Kind;

struct Lowerer::Argument {
    SourceLocation location{};
    int parameter = -1;           ///< The caller's parameter, if that is passed on unchanged.
    std::optional<Place> place{}; ///< Where an output goes, or a local array.
    Operand given{};              ///< Of an array, only the type of its elements.
    int rank = 0;
    Values values{};
    std::optional<Item> item{}; ///< If it is passed by value.
};

void Lowerer::requireArguments(const Expression& call, const std::string& name, size_t count) {
    if (call.operands.size() != count + 1)
        diagnostics_.fail(call.location, concat(quoted(name), " takes ", counted(count, "argument"),
                                                ", not ", call.operands.size() - 1));
}

/// The position in an input, or in the launch if `parameter` is none.
Operand Lowerer::positionIn(int parameter) {
    const bool isInput =
        parameter >= 0 && routine_->parameters[parameter].kind == ParameterKind::Input;
    Values components;
    for (int dimension = 0; dimension < maxRank; ++dimension)
        components.push_back(b_.emitValue({.op = isInput ? Op::IndexOf : Op::Position,
                                           .target = isInput ? parameter : 0,
                                           .index = dimension},
                                          Scalar::I32));
    return arithmetic_.fromComponents(std::move(components));
}

Operand Lowerer::callBuiltin(const Expression& expression) {
    const std::string& name = expression.operands[0]->name;
    const std::optional<Builtin> builtin = builtinSpelled(name);
    if (arithmetic_.rules() == Rules::Function && frame_.function && builtin)
        frame_.function->builtins.insert(expression.operands[0]);
    if (arithmetic_.rules() == Rules::Function && !builtin && name != "printf" &&
        name != "assert" && name != staticAssertCall)
        diagnostics_.fail(expression.location,
                          concat("the host has no ", quoted(name),
                                 ", so only a function marked 'kernel' can call it"));
    if (const auto result = callDirective(expression)) return *result;
    if (name == "extent") return extent(expression);
    if (name == "sample") return sample(expression);
    if (name == "instance") {
        requireArguments(expression, name, 0);
        return positionIn(-1);
    }
    if (name == "indexof") {
        requireArguments(expression, name, 1);
        const Expression& stream = *expression.operands[1];
        if (stream.kind == Kind::Invalid) throw Abandoned{};
        const int parameter = parameterNamedBy(stream);
        if (parameter < 0 ||
            !(routine_->parameters[parameter].isWritten() || stream.variable->marks.isStream))
            diagnostics_.fail(stream.location,
                              "'indexof' needs an input or output stream of this kernel");
        Values components = positionIn(parameter).leaves;
        for (Value& component : components)
            component =
                b_.emitValue({.op = Op::ConvertPosition, .operands = {component}}, Scalar::F32);
        return arithmetic_.fromComponents(std::move(components));
    }
    if (!builtin)
        diagnostics_.fail(expression.location, concat(quoted(name), " is not a function"));
    return callLibrary(expression, *builtin);
}

Operand Lowerer::callLibrary(const Expression& expression, const Builtin& builtin) {
    BuiltinCall call{builtin, expression.operands[0]->name, expression.location};
    requireArguments(expression, call.name, builtin.inputCount + builtin.outputCount);
    for (const Expression* operand : std::span(expression.operands).subspan(1)) {
        if (std::ssize(call.inputs) < builtin.inputCount)
            call.inputs.push_back(value(*operand));
        else
            call.outputs.push_back(writablePlace(*operand));
    }
    const std::optional<Type> chosen = enumChosenBy(*expression.operands[0], call.inputs);
    const Operand result = applyBuiltin(std::move(call), b_, arithmetic_, diagnostics_);
    return chosen ? arithmetic_.cast(result, *chosen, expression.location) : result;
}

Lowerer::Argument Lowerer::evaluateArgument(const Expression& expression,
                                            const syntax::Variable& parameter) {
    const bool isWritten = parameter.marks.isOut || parameter.marks.isReduce;
    Argument result{expression.location, parameterNamedBy(expression)};
    if (elementOf(parameter) == parameter.type) {
        if (isWritten) result.place = writablePlace(expression);
        if (!isWritten) result.item = item(expression);
        result.given =
            result.place ? result.place->load(b_) : result.item.value().value.value_or(Operand{});
        return result;
    }

    result.rank = result.parameter < 0 ? 0 : routine_->parameters[result.parameter].rank;
    Type& element = result.given.type;
    if (result.rank > 0) {
        element = routine_->types[result.parameter];
        if (isWritten && !routine_->parameters[result.parameter].isWritten())
            diagnostics_.fail(
                expression.location,
                concat(quoted(parameter.name), " is written, so it cannot be a gather array"));
    } else {
        result.place = isWritten ? writablePlace(expression) : place(expression);
        for (element = result.place->type(); element.isArray(); ++result.rank)
            element = Type(element.element());
    }
    return result;
}

/// An array or an output fixes a type parameter. Otherwise it is its arguments' common type.
std::vector<Type> Lowerer::deduceTypes(const Expression& call, const syntax::Function& function,
                                       const std::vector<Argument>& arguments) {
    const Expression& callee = *call.operands[0];
    std::vector<Type> types =
        checker_.typeArgumentsOf(function, callee.typeArguments, call.location);
    for (size_t each = 0; each < arguments.size(); ++each)
        if (const syntax::Type& pattern = *elementOf(*function.parameters[each]);
            pattern.kind == syntax::Type::Kind::Instance)
            OverloadResolver::deduce(pattern, arguments[each].given.type, types);
    for (int index = 0; index < std::ssize(types); ++index) {
        std::vector<Operand> values;
        for (size_t each = 0; each < arguments.size() && types[index].isVoid(); ++each) {
            const Argument& argument = arguments[each];
            if (typeIndexOf(*function.parameters[each]) != index) continue;
            if (argument.place || argument.rank > 0) types[index] = argument.given.type;
            values.push_back(argument.given);
        }
        if (!types[index].isVoid() || values.empty()) continue;
        const bool areAlike =
            std::ranges::count(values, values[0].type, &Operand::type) == std::ssize(values);
        types[index] = areAlike ? values[0].type : arithmetic_.commonType(values, call.location);
    }
    return types;
}

void Lowerer::fitArgument(Argument& argument, const Routine& callee, size_t index) {
    const Parameter& wanted = callee.parameters[index];
    const Type& type = callee.types[index];
    if (argument.item)
        argument.values = fit(*argument.item, type);
    else if (wanted.rank == 0)
        argument.values = arithmetic_.convert(argument.given, type, argument.location).leaves;
    else if (argument.rank != wanted.rank ||
             argument.given.type.withoutEnum() != type.withoutEnum())
        diagnostics_.fail(argument.location,
                          concat(quoted(wanted.name), " needs an array of ", quoted(type), " with ",
                                 counted(wanted.rank, "dimension")));
}

std::optional<Values> Lowerer::bindInCallee(const Instruction& instruction, const Values& operands,
                                            Argument& argument) {
    if (instruction.op == Op::Read) return argument.values;
    if (instruction.op == Op::Write) return argument.values = operands;
    if (instruction.op == Op::IndexOf)
        return Values{positionIn(argument.parameter).leaves[instruction.index]};
    if (instruction.op == Op::Extent)
        return Values{
            extentsOf(argument.parameter, argument.place, argument.location)[instruction.index]};
    const bool writes = instruction.op == Op::Scatter;
    const bool updates = instruction.op == Op::AtomicScatter;
    if (!argument.place) {
        const Parameter& array = routine_->parameters[argument.parameter];
        Instruction access = instruction;
        access.target = argument.parameter;
        access.operands = operands;
        if (writes) return b_.emit(std::move(access));
        if (updates) return b_.emit(std::move(access), {b_.typeOf(operands.back())});
        access.op = array.isWritten() ? Op::ReadBack : Op::Gather;
        return b_.emit(std::move(access), array.element.valueTypes());
    }

    const int rank = argument.rank;
    Place element = *argument.place;
    for (int dimension = rank - 1; dimension >= 0; --dimension)
        element = element.element(b_, operands[dimension]);
    if (updates)
        return Values{updateAtomically(element.leaf(b_, instruction.index), instruction.join,
                                       {operands.begin() + rank, operands.end()},
                                       argument.location)};
    if (!writes) return element.load(b_).leaves;
    // Another member may be writing the rest of a shared element.
    for (int index = rank; index < std::ssize(operands); ++index) {
        const Place leaf = element.leaf(b_, instruction.index + index - rank);
        arithmetic_.store(leaf, arithmetic_.rounded({leaf.type(), {operands[index]}}));
    }
    return Values{};
}

Operand Lowerer::callKernel(const Expression& expression, const syntax::Function& function) {
    if (arithmetic_.rules() == Rules::Function)
        diagnostics_.fail(expression.location,
                          concat("the host cannot call ", quoted(function.name),
                                 ", so neither can this function; remove its 'kernel'"));
    if (!routine_)
        diagnostics_.fail(expression.location, "a kernel's result is not known at compile time");
    if (function.isPrototype)
        diagnostics_.fail(
            expression.location,
            concat(quoted(function.name), " must be defined in this file for a kernel to call it"));
    requireArguments(expression, function.name, function.parameters.size());
    std::vector<Argument> arguments;
    for (size_t index = 0; index < function.parameters.size(); ++index)
        arguments.push_back(
            evaluateArgument(*expression.operands[index + 1], *function.parameters[index]));
    const Routine& callee = checker_.routineOf(
        function, deduceTypes(expression, function, arguments), expression.location);
    if (std::ranges::count(callee.parameters, Role::Packed, &Parameter::role) > 0)
        diagnostics_.fail(
            expression.location,
            concat(quoted(function.name), " has a 'vout' parameter, so only the host can call it"));
    for (size_t index = 0; index < arguments.size(); ++index)
        fitArgument(arguments[index], callee, index);
    arguments.emplace_back(); // The returned value.

    if (isTooLong()) throw Abandoned{};
    passes::inlineFunction(
        b_, withBoundaries(callee), [&](const Instruction& instruction, const Values& operands) {
            const bool isOfParameter = infoOf(instruction.op).target == TargetKind::Parameter;
            return isOfParameter
                       ? bindInCallee(instruction, operands, arguments[instruction.target])
                       : std::nullopt;
        });
    for (size_t index = 0; index < callee.parameters.size(); ++index) {
        const Argument& output = arguments[index];
        if (!output.place || callee.parameters[index].rank > 0) continue;
        const Operand written = arithmetic_.rounded({callee.types[index], output.values});
        arithmetic_.store(*output.place,
                          arithmetic_.cast(written, output.place->type(), expression.location));
    }
    return {callee.returnType, arguments.back().values};
}

} // namespace brook::frontend
