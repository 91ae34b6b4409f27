// Chooses among the functions of one name, by C++'s rules.
#pragma once

#include "frontend/check/checker.h"

namespace brook::frontend {

/// What the choice needs to know of an argument.
struct Offer {
    enum class Category : uint8_t { Temporary, Variable, Constant };

    Type type{}; ///< Of an array parameter of the kernel, that of its elements.
    Category category = Category::Temporary;
    bool isFlexible = false;
    int rank = 0;                             ///< Set only for such an array.
    std::optional<std::vector<Offer>> list{}; ///< If it is in braces.
};

struct Candidate {
    const syntax::Callee* callee;
    Type owner{};         ///< The struct that declares it, if any.
    bool isLater = false; ///< It is declared after the call, so it counts only if no other suits.
};

/// How well an argument suits a parameter, from the best.
enum class Match : uint8_t { Exact, ToUnderlying, Promoted, Converted, Constructed, Resized };

/// Of scalars, vectors and enums. Nothing if C++ would need a cast.
std::optional<Match> matchOfNumbers(const Type& from, const Type& to);

struct Choice {
    Candidate declared;
    const syntax::Function* signature =
        nullptr;                              ///< It may have defaults that the definition lacks.
    const std::vector<Type>* types = nullptr; ///< The template arguments.
    size_t firstArgument = 0;                 ///< 1 if an object comes before them.
    Match worst = Match::Exact;
};

struct OverloadedCall {
    std::string name;
    SourceLocation location{};
    std::vector<Offer> arguments{};
    bool startsWithObject = false; ///< A method takes the first argument as `*this`.
    std::vector<Type> types{};     ///< The template arguments that it names.
    std::vector<Candidate> candidates{};
    bool mayConstruct = true;    ///< Whether an argument may go through a constructor.
    bool mayMakeEnums = false;   ///< Whether a number converts to a plain enum, as it does in C.
    bool needsExactEnum = false; ///< An operator on no struct must take one of its enums as it is.
    /// In a template, the arguments also find what is declared between it and its use.
    bool findsLater = false;
    /// How the built-in operator takes each argument, if it is a candidate.
    std::vector<Match> builtin{};

    /// Adds the struct's functions of the call's name: its friends, or all the others.
    void addFunctionsOf(const Type& owner, bool takesFriends);
    /// Adds the functions that the name finds, and those that the arguments find.
    void addFreeFunctions(const syntax::Overloads* overloads, Checker& checker);
};

class OverloadResolver {
public:
    explicit OverloadResolver(Checker& checker)
        : checker_(checker), diagnostics_(checker.diagnostics()) {}

    /// Gives nothing if no candidate takes the arguments, or the built-in operator is better. Fails
    /// if none is the best.
    std::optional<Choice> choose(const OverloadedCall& call);
    /// Whether the candidate takes the arguments as they are, or might if kernels could read it.
    bool mayTake(const Candidate& candidate, const OverloadedCall& call);
    [[noreturn]] void refuse(const OverloadedCall& call);
    /// For a call that might mean a function whose signature kernels cannot read.
    [[noreturn]] void refuseUnreadable(const OverloadedCall& call, const Candidate& rival);
    /// Fails if the file has none. `others` are the functions of its name outside structs.
    const syntax::Function& definitionOf(const Choice& choice, const syntax::Overloads* others,
                                         SourceLocation use);
    /// A constructor of `to`, or a conversion of the argument's struct.
    std::optional<Choice> conversionOf(const Offer& from, const Type& to, bool isExplicit,
                                       SourceLocation where);

    /// Fills in the void ones of `types` that make `pattern` the given type. Gives false if none
    /// do.
    static bool deduce(const syntax::Type& pattern, const Type& given, std::vector<Type>& types);

private:
    struct Fit {
        Match match = Match::Exact;
        bool isReference = false;
        bool addsConst = false;
    };
    struct Viable {
        Choice choice;
        std::vector<Fit> fits;
    };

    std::optional<Viable> tryCandidate(const Candidate& candidate, const OverloadedCall& call);
    const std::vector<Type>* deduceTypes(const Choice& choice, const OverloadedCall& call);
    std::optional<Fit> fitOf(const Offer& offer, const syntax::Variable& parameter,
                             const OverloadedCall& call);
    std::optional<Match> matchOf(const Offer& offer, const Type& type, const OverloadedCall& call);
    std::optional<Match> matchOfList(const std::vector<Offer>& list, const Type& type,
                                     const OverloadedCall& call);
    bool haveOneSignature(const syntax::Function& one, const syntax::Function& other,
                          const std::vector<Type>* types);
    bool beats(const Viable& one, const Viable& other);
    std::vector<Viable> viableFor(const OverloadedCall& call);

    Checker& checker_;
    Diagnostics& diagnostics_;
};

} // namespace brook::frontend
