// Reads one declaration of the host from its tokens: where it ends, which names it declares, and
// what of it kernels can use.
#pragma once

#include "frontend/scan/token.h"

#include <map>
#include <vector>

namespace brook::frontend {

struct Constructors {
    SourceLocation first{};      ///< Of one that does something, if there is any.
    bool hasIdleDefault = false; ///< The one without parameters does nothing.
};

struct DeclarationText {
    struct Name {
        const Token* token;
        /// Continues a sentence that starts with the name. Empty if kernels can use it.
        std::string whyUnusable{};
        bool isFunction = false;
    };

    Tokens tokens; ///< Without the semicolon, and without any variables after a type's definition.
    std::vector<Name> names{};
    bool isConstant = false;
    /// The type or the constant, without its member functions.
    std::vector<Token> forKernels{};
    std::map<SourceLocation, Constructors> constructors{}; ///< By each struct's opening brace.
};

/// The index after its semicolon or its function's body. It is past the size if a bracket stays
/// open.
size_t endOfDeclaration(Tokens tokens, size_t begin);

DeclarationText readDeclaration(Tokens tokens);

/// The index after any attributes that start at `index`.
size_t skipAttributes(Tokens tokens, size_t index);

} // namespace brook::frontend
