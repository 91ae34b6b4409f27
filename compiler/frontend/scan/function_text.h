// Splits a function of the host into its parts. Kernels may call one that keeps to their rules.
#pragma once

#include "frontend/scan/placement.h"
#include "frontend/scan/token.h"

#include <map>
#include <memory>

namespace brook::frontend {

// The names of functions that have none of their own.
inline constexpr const char* constructorName = "a constructor";
inline constexpr const char* conversionName = "a conversion";

/// In quotes, if it is a name.
inline std::string nameForMessage(const std::string& name) {
    return name == constructorName || name == conversionName ? name : '\'' + name + '\'';
}

/// What the functions of a struct need to know of it.
struct StructScope {
    enum class Member : uint8_t { Type, Value, Function };

    SourceLocation brace{};
    std::string name{};
    std::map<std::string, Member> members{};
    std::shared_ptr<const StructScope> outer{};
};

struct FunctionText {
    Tokens all;
    const Token* nameToken = nullptr;
    std::string name{};      ///< Such as "dot" or "operator+".
    std::string qualifier{}; ///< The "Vec" of a definition of `Vec::dot` or `Vec<T>::dot`.
    /// Between the angle brackets of each `template`. Those of its struct come first.
    std::vector<Tokens> templates{};
    Tokens result{}; ///< The type that it returns, perhaps among specifiers.
    Tokens parameters{};
    Tokens initializers{}; ///< Of a constructor, after the colon.
    Tokens body{};         ///< With its braces.
    bool isConst = false;
    bool isStatic = false;
    bool isExplicit = false;
    bool isFriend = false;
    bool isDefaulted = false;
    bool isDeleted = false;
    bool isOfTemplateStruct = false;
    bool isWithinLimits = true; ///< Those that keep Clang's parser within its stack.

    std::shared_ptr<const StructScope> owner{};
    std::string space{};    ///< Its namespace, as in "a::b::".
    size_t usingLength = 0; ///< The tokens of the `using` statements that start its body.

    bool isOperator() const { return unqualified(nameToken->text) == "operator"; }
    /// As far as its text tells: whether it may take so many numbers, vectors or plain structs.
    bool mayTakeValues(size_t count) const;
    /// The same for operands that are enums of these names, or numbers where the name is empty.
    bool mayTakeEnums(const std::vector<std::string>& names) const;
};

/// `name` is the index of the function's name, or of its `operator`.
FunctionText readFunction(Tokens tokens, size_t name);

/// Splits at the commas that are outside all brackets, angle brackets too.
std::vector<Tokens> splitAtCommas(Tokens tokens);

} // namespace brook::frontend
