#include "frontend/check/kernels.h"

#include "frontend/check/launchable.h"
#include "frontend/check/mistakes.h"
#include "frontend/check/overloads.h"
#include "frontend/check/reduction.h"
#include "frontend/scan/builtin_names.h"
#include "frontend/scan/limits.h"
#include "support/text.h"

#include <algorithm>
#include <set>
#include <utility>

namespace brook::frontend {
namespace {

/// Runs the action, and returns false if it threw Abandoned.
template <typename Action> bool succeeds(const Action& action) {
    try {
        action();
        return true;
    } catch (const Abandoned&) {
        return false;
    }
}

using TypeList = std::vector<Type>;

class Maker {
public:
    Maker(const syntax::Unit& unit, Diagnostics& diagnostics, const ir::PassObserver& observer)
        : unit_(unit), diagnostics_(diagnostics), observer_(observer), checker_(diagnostics),
          silence_(diagnostics), trial_(silence_) {}

    Kernels make() {
        checkCommas(unit_, diagnostics_);
        hasStreamOps_ = std::ranges::any_of(unit_.functions, &syntax::Function::isStreamOp);
        for (const syntax::Expression& expression : unit_.expressions)
            callees_.insert(expression.function);
        for (const syntax::Function& function : unit_.functions)
            kernels_.placements[function.name] = function.placement;
        for (const syntax::Function& function : unit_.functions)
            if (!function.typeParameters.empty() || succeeds([&] { addPlain(function); }))
                warnOfMistakes(function, diagnostics_);
            else
                kernels_.lacksSome = true;
        for (const syntax::Instantiation& wanted : unit_.instantiations)
            succeeds([&] { instantiate(wanted); });
        for (const syntax::Function& function : unit_.functions)
            if (!function.typeParameters.empty()) succeeds([&] { addGeneric(function); });
        return std::move(kernels_);
    }

private:
    void addTo(std::vector<ir::Kernel>& kernels, const Routine& routine) {
        std::ranges::move(kernelsOf(routine, checker_, observer_), std::back_inserter(kernels));
    }

    void addPlain(const syntax::Function& function) {
        const Routine& routine = checker_.routineOf(function, {}, function.location);
        if (!isLaunchable(routine))
            tellOfHostCall(function);
        else if (!mayBeOnlyAStep(function) || makesSense(function, {}))
            addTo(function.isPrototype ? kernels_.declared : kernels_.defined, routine);
        else if (!function.isStreamOp)
            diagnostics_.warning(function.location,
                                 concat(quoted(function.name),
                                        " is no valid reduction, so the host cannot call it"));
        if (!function.isStreamOp) return;
        kernels_.defined.push_back(stepOf(routine, diagnostics_));
        kernels_.defined.back().observer = observer_;
        kernels_.placements[kernels_.defined.back().name] = function.placement;
    }

    /// BrookGPU's programs also write `reduce` on the operators of streamGatherOp, used or not, and
    /// on plain sub-kernels. Those need not be associative: the body may be a plain assignment.
    bool mayBeOnlyAStep(const syntax::Function& function) const {
        return function.isReduce && function.hostCall == SourceLocation::Unknown &&
               (hasStreamOps_ || callees_.contains(&function));
    }

    bool makesSense(const syntax::Function& function, const TypeList& types) {
        return succeeds(
            [&] { kernelsOf(trial_.routineOf(function, types, function.location), trial_, {}); });
    }

    /// Explains why host code cannot call this kernel. The host's compiler would only say that the
    /// name is undeclared.
    void tellOfHostCall(const syntax::Function& function) {
        const std::string name = unqualified(function.name);
        const bool isOverloaded =
            std::ranges::count(unit_.functions, function.name, &syntax::Function::name) > 1;
        if (function.hostCall == SourceLocation::Unknown || isOverloaded) return;
        const bool isVoid = function.returnType->kind == syntax::Type::Kind::Void;
        const bool takesStream = std::ranges::any_of(
            function.parameters, [](const syntax::Variable* each) { return each->marks.isStream; });
        const bool mayBeOfLibrary = isInStd(name) || isAlgorithmOfStd(name);
        if (mayBeOfLibrary && !takesStream) return;
        const std::string message =
            concat("the host cannot call ", quoted(function.name), ", which ",
                   isVoid ? "has no output stream" : "returns a value");
        // A header that brcc did not find may have another function of that name.
        if (takesStream && !mayBeOfLibrary)
            diagnostics_.error(function.hostCall, message);
        else
            diagnostics_.warning(function.hostCall, message);
        diagnostics_.note(function.location,
                          "it needs to be void, with a parameter such as 'out float result<>'");
    }

    void addInstance(const syntax::Function& function, const std::vector<Type>& types,
                     SourceLocation use) {
        const Routine& routine = checker_.routineOf(function, types, use);
        if (function.isPrototype || !isLaunchable(routine) || !made_.insert(&routine).second)
            return;
        Generic::Instance instance{kernels_.defined.size(), {}};
        addTo(kernels_.defined, routine);
        for (const Type& type : types) {
            instance.types.push_back(type.asDeclaredElement());
            instance.enumNames.push_back(type.isEnum() ? type.name() : "");
        }
        instances_[&function].push_back(std::move(instance));
    }

    void instantiate(const syntax::Instantiation& wanted) {
        const SourceLocation where = wanted.location;
        const auto function =
            std::ranges::find(unit_.functions, wanted.name, &syntax::Function::name);
        if (function == unit_.functions.end() || function->typeParameters.empty())
            diagnostics_.fail(where,
                              concat(quoted(wanted.name), " is no generic kernel of this file"));
        const size_t count = wanted.parameters.size();
        if (count > 0 && count != function->parameters.size())
            diagnostics_.fail(where, concat(quoted(wanted.name), " has ",
                                            counted(function->parameters.size(), "parameter"),
                                            ", not ", count));

        std::vector<Type> types = checker_.typeArgumentsOf(*function, wanted.typeArguments, where);
        for (size_t index = 0; index < count; ++index) {
            syntax::Variable parameter = *function->parameters[index];
            const syntax::Type& pattern = *elementOf(parameter);
            if (!namesTemplateParameter(pattern)) continue;
            parameter.type = wanted.parameters[index];
            const Type given = checker_.resolve(*elementOf(parameter), where);
            if (!OverloadResolver::deduce(pattern, given, types))
                diagnostics_.fail(where, concat(quoted(parameter.name), " cannot be of ",
                                                quoted(given), " here"));
        }
        addInstance(*function, types, where);
    }

    /// What host code tells of the kernel's template arguments. The rest are void.
    std::vector<TypeList> startsFor(const syntax::Function& function, Checker& checker) {
        const TypeList open(function.typeParameters.size());
        std::vector<TypeList> starts{open};
        const auto add = [&](const TypeList& types) {
            if (std::ranges::count(starts, types) == 0) starts.push_back(types);
        };
        for (const syntax::Instantiation& call : unit_.hostCalls)
            if (call.name == unqualified(function.name))
                succeeds([&] {
                    add(checker.typeArgumentsOf(function, call.typeArguments, call.location));
                });
        for (const syntax::Variable* parameter : function.parameters) {
            if (elementOf(*parameter)->kind != syntax::Type::Kind::Instance) continue;
            for (size_t index = 0, count = starts.size(); index < count; ++index)
                for (const syntax::Type* type : unit_.hostTypes)
                    succeeds([&] {
                        TypeList types = starts[index];
                        if (OverloadResolver::deduce(*elementOf(*parameter),
                                                     checker.resolve(*type, function.location),
                                                     types))
                            add(types);
                    });
        }
        return starts;
    }

    /// Every way to complete those with the types found in host code. Each checker has types of its
    /// own.
    std::vector<TypeList> choicesFor(const syntax::Function& function, Checker& checker) {
        std::vector<TypeList> choices = startsFor(function, checker);
        for (size_t index = 0; index < function.typeParameters.size(); ++index) {
            for (TypeList& start : std::exchange(choices, {})) {
                if (!start[index].isVoid()) {
                    choices.push_back(start);
                } else if (!function.typeParameters[index].isConstant) {
                    for (const syntax::Type* type : unit_.hostTypes)
                        if (succeeds(
                                [&] { start[index] = checker.resolve(*type, function.location); }))
                            choices.push_back(start);
                }
            }
            if (std::ssize(choices) > limits::impliedInstances) return {};
        }
        return choices;
    }

    /// Skips the choices for which the kernel does not compile, unless it compiles for none.
    void instantiateForHost(const syntax::Function& function) {
        const SourceLocation where = function.location;
        const std::vector<TypeList> tried = choicesFor(function, trial_);
        const std::vector<TypeList> choices = choicesFor(function, checker_);
        for (size_t index = 0; index < choices.size(); ++index)
            if (makesSense(function, tried.at(index))) addInstance(function, choices[index], where);
        if (instances_.contains(&function)) return;
        if (choices.empty())
            diagnostics_.fail(
                where, concat("brcc cannot tell for which types the host calls ",
                              quoted(function.name), "; name them, as in 'template kernel void ",
                              withArguments(function.name, standInsFor(function, ir::Scalar::F32)),
                              "(...);'"));
        addInstance(function, choices[0], where);
    }

    static TypeList standInsFor(const syntax::Function& function, ir::Scalar scalar) {
        TypeList types;
        for (const syntax::TemplateParameter& parameter : function.typeParameters)
            types.push_back(parameter.isConstant ? Type::constant(4) : Type(scalar, 1));
        return types;
    }

    void addGeneric(const syntax::Function& function) {
        const Routine pattern =
            checker_.signatureOf(function, standInsFor(function, ir::Scalar::I32));
        if (!pattern.returnType.isVoid()) return tellOfHostCall(function);
        if (function.isNamedByHost) instantiateForHost(function);

        Generic generic;
        generic.signature.name = function.name;
        generic.signature.parameters = pattern.parameters;
        for (const syntax::TemplateParameter& parameter : function.typeParameters)
            generic.isConstant.push_back(parameter.isConstant);
        for (const syntax::Variable* parameter : function.parameters)
            generic.typeOfParameter.push_back(typeIndexOf(*parameter));
        if (!function.isPrototype && !function.placement.isPrivate && isLaunchable(pattern))
            kernels_.templates.push_back(generic);
        if (function.isPrototype ? !isLaunchable(pattern) : !instances_.contains(&function))
            return tellOfHostCall(function);
        generic.instances = instances_[&function];
        kernels_.generics.push_back(std::move(generic));
    }

    const syntax::Unit& unit_;
    Diagnostics& diagnostics_;
    const ir::PassObserver& observer_;
    Checker checker_;
    SilentDiagnostics silence_;
    Checker trial_;
    Kernels kernels_;
    bool hasStreamOps_ = false;
    std::set<const syntax::Function*> callees_; ///< Those that a kernel calls.
    std::set<const Routine*> made_;
    std::map<const syntax::Function*, std::vector<Generic::Instance>> instances_;
};

} // namespace

Kernels makeKernels(const syntax::Unit& unit, Diagnostics& diagnostics,
                    const ir::PassObserver& observer) {
    return Maker(unit, diagnostics, observer).make();
}

} // namespace brook::frontend
