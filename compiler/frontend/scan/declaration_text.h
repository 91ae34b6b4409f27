// Reads one declaration of the host from its tokens: where it ends, which names it declares, and
// what of it kernels can use.
#pragma once

#include "frontend/scan/function_text.h"

#include <vector>

namespace brook::frontend {

struct DeclarationText {
    struct Name {
        const Token* token;
        /// Why kernels cannot use the name, as the rest of a sentence that starts with it; or
        /// empty.
        std::string whyUnusable{};
        bool isFunction = false;
        bool isType = false;
    };

    Tokens tokens; ///< Without the semicolon, and without any variables after a type's definition.
    std::vector<Name> names{};
    bool isConstant = false;
    /// The type or the constant, without its member functions.
    std::vector<Token> forKernels{};
    Tokens templateParameters{};
    std::vector<std::shared_ptr<const StructScope>> structs{};
    /// The function that it is, or those of its structs.
    std::vector<FunctionText> functions{};
};

/// The index after the declaration's semicolon or function body. It exceeds `tokens.size()` if a
/// bracket is never closed.
size_t endOfDeclaration(Tokens tokens, size_t begin);

DeclarationText readDeclaration(Tokens tokens);

/// The templates that the declaration may specialize.
std::vector<const Token*> specializedBy(Tokens declaration);

/// The index after any attributes that start at `index`.
size_t skipAttributes(Tokens tokens, size_t index);

} // namespace brook::frontend
