// Finds what a call by name means, where a kernel, a built-in and functions of the host may share
// the name.
#include "frontend/check/dependence.h"
#include "frontend/check/lowerer.h"
#include "frontend/scan/builtin_names.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {
namespace {

bool isOfKernel(const Candidate& candidate) {
    return candidate.callee->kind == syntax::Callee::Kind::Kernel;
}

bool suitsBuiltin(const std::string& name, std::span<const Offer> arguments) {
    using enum ir::Builtin::Operands;
    const std::optional<ir::Builtin> builtin = ir::builtinSpelled(name);
    if (!builtin) return false;
    const bool takesFloats =
        builtin->operands != Ints && builtin->operands != Integers && builtin->operands != OwnBits;
    return std::ssize(arguments) == builtin->inputCount + builtin->outputCount &&
           std::ranges::all_of(arguments, [&](const Offer& each) {
               return each.type.isNumeric() && each.rank == 0 &&
                      (takesFloats || !isFloat(each.type.scalar()));
           });
}

} // namespace

Place Lowerer::call(const Expression& expression) {
    using enum Expression::Kind;
    const Expression& callee = *expression.operands[0];
    if (callee.kind == Invalid) throw Abandoned{};
    if (callee.kind != Function && callee.kind != Builtin && callee.kind != Overloaded)
        return callMethod(expression);
    // Other built-ins read their arguments in ways of their own.
    const bool takesValues =
        callee.kind != Builtin || ir::builtinSpelled(callee.name) ||
        (callee.overloads && callee.name != "printf" && callee.name != "assert");
    if (!takesValues) return Place::ofValue(callBuiltin(expression));
    if (callee.kind == Function && !callee.overloads)
        return Place::ofValue(callKernel(expression, *callee.function));

    const auto operands = std::span(expression.operands).subspan(1);
    std::vector<Item> arguments;
    for (const Expression* operand : operands)
        arguments.push_back(argument(*operand, callee.kind == Overloaded));
    OverloadedCall wanted =
        callOf(callee.name, arguments, expression.location, callee.typeArguments);
    wanted.findsLater = checker_.isInTemplate() && isTypeDependent(expression);
    wanted.addFreeFunctions(callee.overloads, checker_);
    if (callee.kind == Overloaded) {
        if (const auto choice = resolver_.choose(wanted))
            return invoke(*choice, arguments, callee.overloads, expression.location);
        // A kernel may be C, which passes a number for an enum.
        wanted.mayMakeEnums = arithmetic_.rules() == Rules::Kernel;
        return callBest(wanted, arguments, callee.overloads);
    }

    const syntax::Function* kernel = callee.function;
    const auto choice =
        callee.kind == Builtin ? rivalOfBuiltin(wanted) : chooseBesideKernels(wanted);
    if (choice && !isOfKernel(choice->declared))
        return invoke(*choice, arguments, callee.overloads, expression.location);
    if (choice) kernel = choice->signature;

    std::map<const Expression*, Item> evaluated;
    for (size_t index = 0; index < operands.size(); ++index)
        if (arguments[index].array < 0)
            evaluated.emplace(operands[index], std::move(arguments[index]));
    const Setting setting(frame_.evaluated, std::move(evaluated));
    return Place::ofValue(kernel ? callKernel(expression, *kernel) : callBuiltin(expression));
}

/// A kernel calls a kernel if one takes the arguments. Gives nothing if there is just one, and no
/// function is any better: that kernel's own checks then say what is wrong.
std::optional<Choice> Lowerer::chooseBesideKernels(const OverloadedCall& call) {
    OverloadedCall kernels = call;
    OverloadedCall functions = call;
    std::erase_if(kernels.candidates, std::not_fn(isOfKernel));
    std::erase_if(functions.candidates, isOfKernel);
    std::optional<Choice> choice;
    if (arithmetic_.rules() == Rules::Kernel) choice = resolver_.choose(kernels);
    if (!choice) choice = resolver_.choose(functions);
    if (!choice && kernels.candidates.size() > 1) resolver_.refuse(call);
    return choice;
}

/// The function of the host that is called in place of the built-in of its name, if any.
std::optional<Choice> Lowerer::rivalOfBuiltin(OverloadedCall call) {
    if (call.candidates.empty()) return std::nullopt;
    const bool suits = suitsBuiltin(call.name, call.arguments);
    if (suits && arithmetic_.rules() == Rules::Kernel) {
        // A function on an enum is no copy of a built-in.
        call.needsExactEnum = true;
        if (auto choice = resolver_.choose(call)) return choice;
        // Old programs have such functions for the host, to match the built-ins.
        const auto rival = std::ranges::find_if(
            call.candidates, [&](const Candidate& each) { return resolver_.mayTake(each, call); });
        if (rival == call.candidates.end()) return std::nullopt;
        diagnostics_.warning(call.location, concat("this calls the built-in ", quoted(call.name),
                                                   ", not the host's function"));
        diagnostics_.note(rival->callee->location, "to call this one, give it another name");
        return std::nullopt;
    }
    call.mayConstruct = !suits;
    auto choice = resolver_.choose(call);
    // The C library has an overload for each type, which beats one that must convert.
    if (choice && suits && choice->worst != Match::Exact && isInStd(call.name)) choice.reset();
    const auto isStruct = [](const Offer& each) { return each.type.isStruct() && each.rank == 0; };
    if (!choice && std::ranges::any_of(call.arguments, isStruct)) resolver_.refuse(call);
    return choice;
}

} // namespace brook::frontend
