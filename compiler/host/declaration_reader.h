// Reads a declaration of host code from raw tokens, in which a declarator may be a stream's.
#pragma once

#include "host/cpp_survey.h"

namespace brook::host {

struct Declarator {
    const frontend::Token* comma = nullptr; ///< The comma before this declarator, if any.
    // The rest is empty unless it declares a stream.
    const frontend::Token* name = nullptr;
    bool isPointer = false;
    frontend::Tokens angles{};      ///< From < to >.
    frontend::Tokens bounds{};      ///< The [2] of a stream of arrays.
    frontend::Tokens attributes{};  ///< Those after the bounds.
    frontend::Tokens initializer{}; ///< With its = or its brackets.

    bool isStream() const { return !angles.empty(); }
    bool hasExtents() const { return angles.size() > 2; }
};

struct Declaration {
    frontend::Tokens specifiers; ///< With any attributes among them.
    const frontend::Token* iter = nullptr;
    frontend::Tokens type;
    frontend::Tokens body;            ///< The braces and attributes of a type that is defined here.
    frontend::Tokens laterSpecifiers; ///< The `const` of `float const a<>`.
    std::string builtinType;          ///< Brook's name for the type, if it has one.
    std::vector<Declarator> declarators;
    bool isParameter = false;
    size_t resumeAt = 0; ///< The next index at which another declaration may start.
};

/// The result has no declarators unless a declaration starts at `begin`.
Declaration readDeclaration(frontend::Tokens tokens, size_t begin, const CppSurvey& survey);

std::string spell(frontend::Tokens tokens);

} // namespace brook::host
