#include "frontend/check/overloads.h"

#include "support/text.h"

#include <algorithm>

namespace brook::frontend {
namespace {

using CalleeKind = syntax::Callee::Kind;
using Category = Offer::Category;

/// The structs and enums whose namespaces and friends an argument of this type brings in.
void addAssociated(const Type& type, std::vector<Type>& types) {
    if (type.isArray()) return addAssociated(type.element(), types);
    if (!type.origin().source || std::ranges::count(types, type) > 0) return;
    types.push_back(type);
    for (const Type& argument : *type.origin().arguments) addAssociated(argument, types);
}

/// The more of its parameters' types a template spells out, the more special it is.
int specialnessOf(const syntax::Function& function) {
    const auto weigh = [](const auto& self, const syntax::Type& type) -> int {
        if (type.kind == syntax::Type::Kind::Parameter ||
            (type.length && type.length->kind == syntax::Expression::Kind::TemplateConstant &&
             !type.element))
            return 0;
        int weight = 1;
        for (const syntax::Type* argument : type.arguments) weight += self(self, *argument);
        return weight;
    };
    int weight = -static_cast<int>(function.typeParameters.size());
    for (const syntax::Variable* parameter : function.parameters)
        weight += 2 * weigh(weigh, *parameter->type);
    return weight;
}

std::vector<Type> ownersTypesOf(const Choice& choice) {
    const Type& owner = choice.declared.owner;
    return owner.isStruct() ? *owner.origin().arguments : std::vector<Type>();
}

bool isTemplate(const Choice& choice) {
    return choice.types->size() > ownersTypesOf(choice).size();
}

std::string describe(const Offer& offer) {
    if (offer.list) return concat('{', join(*offer.list, ", ", describe), '}');
    std::string text =
        concat(offer.category == Category::Constant && offer.type.isStruct() ? "const " : "",
               offer.type.name());
    for (int dimension = 0; dimension < offer.rank; ++dimension) text += "[]";
    return text;
}

} // namespace

std::optional<Match> matchOfNumbers(const Type& from, const Type& to) {
    using enum ir::Scalar;
    if (from == to) return Match::Exact;
    if (to.isEnum() || from.isScopedEnum()) return std::nullopt;
    if (from.withoutEnum() == to) return Match::ToUnderlying;
    if (from.components() != to.components())
        return from.components() == 1 ? Match::Constructed : Match::Resized;
    if (from.components() > 1 || isStorageOnly(from.scalar()) || isStorageOnly(to.scalar()))
        return Match::Constructed;
    const bool isPromoted =
        from.scalar() == F32 ? to.scalar() == F64 : sizeOf(from.scalar()) < 4 && to.scalar() == I32;
    return isPromoted ? Match::Promoted : Match::Converted;
}

void OverloadedCall::addFunctionsOf(const Type& owner, bool takesFriends) {
    if (!owner.isStruct()) return;
    for (const syntax::Callee* callee : owner.origin().source->functions)
        if (callee->name == name && !callee->isOutsideItsStruct &&
            (callee->kind == CalleeKind::Friend) == takesFriends)
            candidates.push_back({callee, owner});
}

void OverloadedCall::addFreeFunctions(const syntax::Overloads* overloads, Checker& checker) {
    std::vector<Type> associated;
    for (const Offer& offer : arguments) addAssociated(offer.type, associated);
    for (const Type& each : associated) {
        addFunctionsOf(each, true);
        // A struct that only scopes an enum has no members, and so is no type for kernels.
        const syntax::Type* outer = each.origin().source->outer;
        if (!outer || std::ranges::count(outer->functions, name, &syntax::Callee::name) == 0)
            continue;
        const auto context = checker.within(each.origin().arguments, location);
        const Type owner = checker.resolve(*outer, location);
        if (std::ranges::count(associated, owner) == 0) addFunctionsOf(owner, true);
    }
    if (!overloads) return;
    const auto add = [&](const syntax::Callee* callee) {
        candidates.push_back(
            {callee, {}, !findsLater && std::ranges::count(overloads->later, callee) > 0});
    };
    std::ranges::for_each(overloads->visible, add);
    for (const syntax::Callee* callee : overloads->namesakes) {
        const auto isBeside = [&](const Type& each) {
            return each.origin().source->space == callee->space;
        };
        if (std::ranges::any_of(associated, isBeside) &&
            std::ranges::count(overloads->visible, callee) == 0)
            add(callee);
    }
}

bool OverloadResolver::deduce(const syntax::Type& pattern, const Type& given,
                              std::vector<Type>& types) {
    using enum syntax::Type::Kind;
    const auto deduceNumber = [&](const Type& number) {
        const syntax::Expression* named = pattern.length;
        return !named || named->kind != syntax::Expression::Kind::TemplateConstant ||
               deduce(*named->type, number, types);
    };
    switch (pattern.kind) {
    case Parameter:
        if (types[pattern.index].isVoid()) types[pattern.index] = given;
        return types[pattern.index] == given;
    case Constant: return deduceNumber(given);
    case Array:
        return given.isArray() && deduceNumber(Type::constant(given.length())) &&
               deduce(*pattern.element, given.element(), types);
    case Instance: {
        if (!given.isStruct() || given.origin().source != pattern.element) return false;
        const std::vector<Type>& arguments = *given.origin().arguments;
        for (size_t index = 0; index < std::min(arguments.size(), pattern.arguments.size());
             ++index)
            if (!deduce(*pattern.arguments[index], arguments[index], types)) return false;
        return true;
    }
    default: return true;
    }
}

/// Null if the arguments leave one open, or disagree on one.
const std::vector<Type>* OverloadResolver::deduceTypes(const Choice& choice,
                                                       const OverloadedCall& call) {
    const syntax::Function& function = *choice.signature;
    std::vector<Type> known = ownersTypesOf(choice);
    known.insert(known.end(), call.types.begin(), call.types.end());
    if (known.size() > function.typeParameters.size()) return nullptr;
    std::vector<Type> types(function.typeParameters.size());
    // A literal such as 0.5 takes the type that the other arguments give.
    for (const bool takesFlexible : {false, true}) {
        for (size_t index = choice.firstArgument; index < call.arguments.size(); ++index) {
            const Offer& offer = call.arguments[index];
            const syntax::Variable& parameter = *function.parameters[index - choice.firstArgument];
            const syntax::Type* pattern = parameter.type;
            Type given = offer.type;
            if (offer.rank > 0) {
                pattern = elementOf(parameter);
            } else if (given.isArray() && pattern->kind == syntax::Type::Kind::Array &&
                       !parameter.isReference) {
                pattern = pattern->element;
                given = offer.type.element();
            }
            if (offer.list || offer.isFlexible != takesFlexible ||
                !namesTemplateParameter(*pattern, known.size()))
                continue;
            if (!deduce(*pattern, given, types) && !takesFlexible) return nullptr;
        }
    }
    std::ranges::copy(known, types.begin());
    return checker_.withDefaults(function.typeParameters, std::move(types), call.location);
}

std::optional<Match> OverloadResolver::matchOfList(const std::vector<Offer>& list, const Type& type,
                                                   const OverloadedCall& call) {
    if (list.size() == 1 && (list[0].type == type || type.components() == 1))
        return matchOf(list[0], type, call);
    if (type.hasConstructors()) {
        OverloadedCall construction{constructorName, call.location, list};
        construction.addFunctionsOf(type, false);
        return choose(construction) ? std::optional(Match::Constructed) : std::nullopt;
    }
    return list.size() <= type.leafCount() ? std::optional(Match::Constructed) : std::nullopt;
}

std::optional<Match> OverloadResolver::matchOf(const Offer& offer, const Type& type,
                                               const OverloadedCall& call) {
    if (offer.list) return matchOfList(*offer.list, type, call);
    if (offer.rank > 0) return std::nullopt;
    if (offer.type == type) return Match::Exact;
    if (offer.type.isNumeric() && type.isNumeric())
        return matchOfNumbers(
            offer.type, call.mayMakeEnums && !type.isScopedEnum() ? type.withoutEnum() : type);
    if (call.mayConstruct && conversionOf(offer, type, false, call.location))
        return Match::Constructed;
    return std::nullopt;
}

std::optional<OverloadResolver::Fit> OverloadResolver::fitOf(const Offer& offer,
                                                             const syntax::Variable& parameter,
                                                             const OverloadedCall& call) {
    const bool isReadOnly = offer.category != Category::Variable;
    const Fit asItIs{Match::Exact, true, parameter.isConst && !isReadOnly};
    if (!parameter.isReference && elementOf(parameter) != parameter.type) {
        Type element = offer.type;
        int rank = offer.rank;
        for (; offer.rank == 0 && element.isArray(); ++rank) element = Type(element.element());
        for (const syntax::Type* each = parameter.type; each != elementOf(parameter);
             each = each->element)
            --rank;
        const bool suits =
            rank == 0 && element == checker_.resolve(*elementOf(parameter), parameter.location);
        return suits ? std::optional(asItIs) : std::nullopt;
    }
    const Type type = checker_.resolve(*parameter.type, parameter.location);
    const bool isSame = offer.type == type && offer.rank == 0;
    if (parameter.isReference && !parameter.isConst)
        return isSame && !isReadOnly ? std::optional(asItIs) : std::nullopt;
    if (parameter.isReference && isSame) return asItIs;
    const std::optional<Match> match = matchOf(offer, type, call);
    return match ? std::optional(Fit{*match}) : std::nullopt;
}

std::optional<OverloadResolver::Viable> OverloadResolver::tryCandidate(const Candidate& candidate,
                                                                       const OverloadedCall& call) {
    const syntax::Callee& callee = *candidate.callee;
    const bool isMethod = callee.kind == CalleeKind::Method;
    const bool skipsObject =
        call.startsWithObject && (isMethod || callee.kind == CalleeKind::StaticMethod);
    Viable viable{{candidate, callee.signature(), nullptr, skipsObject ? 1U : 0U}, {}};
    Choice& choice = viable.choice;
    if (!choice.signature || (isMethod && !skipsObject)) return std::nullopt;
    const auto& parameters = choice.signature->parameters;
    const size_t count = call.arguments.size() - choice.firstArgument;
    if (count > parameters.size() || (count < parameters.size() && !parameters[count]->initializer))
        return std::nullopt;
    if (skipsObject) {
        const bool isConst = call.arguments[0].category == Category::Constant;
        if (isMethod && isConst && !callee.isConst) return std::nullopt;
        viable.fits.push_back({Match::Exact, isMethod, callee.isConst && !isConst});
    }
    choice.types = deduceTypes(choice, call);
    if (!choice.types) return std::nullopt;
    const auto context = checker_.within(choice.types, call.location);
    for (size_t index = 0; index < count; ++index) {
        const Offer& offer = call.arguments[index + choice.firstArgument];
        syntax::Variable parameter = *parameters[index];
        parameter.isConst |=
            offer.category == Category::Constant &&
            takesConstness(*parameter.type, ownersTypesOf(choice).size() + call.types.size());
        const std::optional<Fit> fit = fitOf(offer, parameter, call);
        // Only kernels take a vector of another length.
        if (!fit || (fit->match == Match::Resized && callee.kind != CalleeKind::Kernel))
            return std::nullopt;
        viable.fits.push_back(*fit);
        choice.worst = std::max(choice.worst, fit->match);
    }
    return viable;
}

bool OverloadResolver::haveOneSignature(const syntax::Function& one, const syntax::Function& other,
                                        const std::vector<Type>* types) {
    const auto isConstant = &syntax::TemplateParameter::isConstant;
    if (!std::ranges::equal(one.typeParameters, other.typeParameters, {}, isConstant, isConstant) ||
        specialnessOf(one) != specialnessOf(other))
        return false;
    const auto context = checker_.within(types, one.location);
    const auto keyOf = [&](const syntax::Variable* parameter) {
        return std::tuple(parameter->isReference, parameter->isReference && parameter->isConst,
                          elementOf(*parameter) == parameter->type,
                          checker_.resolve(*elementOf(*parameter), parameter->location));
    };
    return std::ranges::equal(one.parameters, other.parameters, {}, keyOf, keyOf);
}

bool OverloadResolver::beats(const Viable& one, const Viable& other) {
    bool isBetter = false;
    for (size_t index = 0; index < one.fits.size(); ++index) {
        const auto weigh = [&](const Fit& fit) {
            const bool areReferences = one.fits[index].isReference && other.fits[index].isReference;
            return std::pair(fit.match, areReferences && fit.addsConst);
        };
        if (weigh(one.fits[index]) > weigh(other.fits[index])) return false;
        isBetter |= weigh(one.fits[index]) < weigh(other.fits[index]);
    }
    if (isBetter) return true;
    if (isTemplate(one.choice) != isTemplate(other.choice)) return isTemplate(other.choice);
    const syntax::Callee& first = *one.choice.declared.callee;
    const syntax::Callee& second = *other.choice.declared.callee;
    if (isTemplate(one.choice) &&
        specialnessOf(*one.choice.signature) != specialnessOf(*other.choice.signature))
        return specialnessOf(*one.choice.signature) > specialnessOf(*other.choice.signature);
    // Of one function's declarations, any will do.
    return !(first.isDefined && second.isDefined) && first.space == second.space &&
           haveOneSignature(*one.choice.signature, *other.choice.signature, one.choice.types);
}

/// Without those that the built-in operator beats.
std::vector<OverloadResolver::Viable> OverloadResolver::viableFor(const OverloadedCall& call) {
    std::vector<Viable> all;
    for (const Candidate& candidate : call.candidates)
        if (auto viable = tryCandidate(candidate, call)) all.push_back(std::move(*viable));
    std::erase_if(all, [&](const Viable& one) {
        for (size_t index = 0; index < one.fits.size(); ++index)
            if (call.arguments[index].type.isEnum() && one.fits[index].match == Match::Exact)
                return false;
        return call.needsExactEnum;
    });
    const auto isLater = [](const Viable& one) { return one.choice.declared.isLater; };
    if (!call.builtin.empty() || !std::ranges::all_of(all, isLater)) std::erase_if(all, isLater);
    // Of two that match equally well, the program's own wins, unless it is a template.
    std::erase_if(all, [&](const Viable& one) {
        return std::ranges::equal(call.builtin, one.fits, std::less_equal(), {}, &Fit::match) &&
               !call.builtin.empty() &&
               (isTemplate(one.choice) ||
                !std::ranges::equal(call.builtin, one.fits, {}, {}, &Fit::match));
    });
    return all;
}

std::optional<Choice> OverloadResolver::choose(const OverloadedCall& call) {
    const std::vector<Viable> all = viableFor(call);
    if (all.empty()) return std::nullopt;
    const auto best = std::ranges::find_if(all, [&](const Viable& one) {
        const bool beatsBuiltin =
            call.builtin.empty() ||
            std::ranges::equal(one.fits, call.builtin, std::less_equal(), &Fit::match);
        return beatsBuiltin && std::ranges::all_of(all, [&](const Viable& other) {
                   return &one == &other || beats(one, other);
               });
    });
    if (best == all.end()) {
        diagnostics_.error(call.location,
                           concat("this call of ", nameForMessage(call.name), " is ambiguous"));
        for (const Viable& each : all)
            diagnostics_.note(each.choice.declared.callee->location,
                              "this one takes its arguments");
        if (!call.builtin.empty())
            diagnostics_.note(call.location, "so does the built-in operator");
        throw Abandoned{};
    }
    // The host's compiler might prefer a function that we cannot read.
    const auto mayBeBetter = [&](const Candidate& each) {
        const size_t object =
            call.startsWithObject && each.callee->kind == CalleeKind::Method ? 1 : 0;
        return !each.callee->signature() &&
               each.callee->mayTakeValues(call.arguments.size() - object);
    };
    const bool isUnbeatable = best->choice.worst == Match::Exact && !isTemplate(best->choice);
    if (const auto rival = std::ranges::find_if(call.candidates, mayBeBetter);
        !isUnbeatable && rival != call.candidates.end())
        refuseUnreadable(call, *rival);
    return best->choice;
}

void OverloadResolver::refuseUnreadable(const OverloadedCall& call, const Candidate& rival) {
    diagnostics_.refuse(call.location,
                        {concat("this may call an overload of ", nameForMessage(call.name),
                                " whose types kernels cannot use"),
                         rival.callee->location, "it is declared here"});
    throw Abandoned{};
}

bool OverloadResolver::mayTake(const Candidate& candidate, const OverloadedCall& call) {
    if (!candidate.callee->signature()) return true;
    OverloadedCall direct = call;
    direct.mayConstruct = false;
    return tryCandidate(candidate, direct).has_value();
}

void OverloadResolver::refuse(const OverloadedCall& call) {
    constexpr size_t mostNotes = 6;
    const auto arguments =
        std::span(call.arguments)
            .subspan(call.startsWithObject && !call.name.starts_with("operator") ? 1 : 0);
    const std::string what = call.name == constructorName && !call.candidates.empty()
                                 ? concat("constructor of ", quoted(call.candidates[0].owner))
                                 : quoted(call.name);
    diagnostics_.error(call.location, concat("no ", what, " that kernels can call takes (",
                                             join(arguments, ", ", describe), ')'));
    for (const Candidate& each :
         std::span(call.candidates).first(std::min(mostNotes, call.candidates.size()))) {
        const syntax::Callee& callee = *each.callee;
        const bool lacksConst = callee.kind == CalleeKind::Method && !callee.isConst &&
                                call.startsWithObject &&
                                call.arguments[0].category == Category::Constant;
        diagnostics_.note(callee.location, !callee.signature()
                                               ? "kernels cannot use this one's types"
                                           : lacksConst ? "this one is not const, and its object is"
                                                        : "this one does not");
    }
    // Reading the only one tells what is wrong with its types.
    if (call.candidates.size() == 1 && !call.candidates[0].callee->signature())
        call.candidates[0].callee->definition();
    throw Abandoned{};
}

const syntax::Function& OverloadResolver::definitionOf(const Choice& choice,
                                                       const syntax::Overloads* others,
                                                       SourceLocation use) {
    const syntax::Callee& declared = *choice.declared.callee;
    if (declared.isDefined) return declared.definition();
    const Type& owner = choice.declared.owner;
    std::span<const syntax::Callee* const> all;
    if (others) all = others->namesakes;
    if (owner.isStruct()) all = owner.origin().source->functions;
    for (const syntax::Callee* each : all)
        if (each->isDefined && each->name == declared.name && each->space == declared.space &&
            each->isConst == declared.isConst && each->signature() &&
            haveOneSignature(*choice.signature, *each->signature(), choice.types))
            return each->definition();
    diagnostics_.refuse(
        use, {concat("kernels cannot call ", nameForMessage(declared.name), ", which is ",
                     declared.isDeleted ? "deleted" : "defined in no file that brcc reads"),
              declared.location, "it is declared here"});
    throw Abandoned{};
}

std::optional<Choice> OverloadResolver::conversionOf(const Offer& from, const Type& to,
                                                     bool isExplicit, SourceLocation where) {
    const auto chooseIn = [&](const Type& owner, OverloadedCall call, const auto& isUnfit) {
        call.addFunctionsOf(owner, false);
        std::erase_if(call.candidates, [&](const Candidate& each) {
            return (each.callee->isExplicit && !isExplicit) || isUnfit(*each.callee);
        });
        return choose(call);
    };
    if (auto choice = chooseIn(to,
                               {.name = constructorName,
                                .location = where,
                                .arguments = {from},
                                .mayConstruct = isExplicit},
                               [](const syntax::Callee&) { return false; }))
        return choice;
    if (!from.type.isStruct()) return std::nullopt;
    const auto context = checker_.within(from.type.origin().arguments, where);
    // One that gives another type of number comes second.
    for (const bool mustBeExact : {true, false}) {
        const auto givesOther = [&](const syntax::Callee& callee) {
            const syntax::Function* function = callee.signature();
            if (!function ||
                function->typeParameters.size() != from.type.origin().arguments->size())
                return true;
            const Type result = checker_.resolve(*function->returnType, where);
            return result != to && (mustBeExact || callee.isExplicit || result.components() != 1 ||
                                    !to.isNumeric() || !matchOfNumbers(result, to));
        };
        if (auto choice = chooseIn(from.type, {conversionName, where, {from}, true}, givesOther))
            return choice;
    }
    return std::nullopt;
}

} // namespace brook::frontend
