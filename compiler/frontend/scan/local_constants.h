// Finds the values of the local constants in host code such as `shift<N>(a, b)`. Host code is never
// parsed, so this is a guess. A wrong one does no harm: the call names the true value at run time,
// and gets that instance or none.
#pragma once

#include "frontend/scan/token.h"

#include <functional>

namespace brook::frontend {

struct Expansion {
    std::vector<Token> tokens{};
    std::vector<Tokens> parts{}; ///< Where those come from in the code, but for added brackets.
};

/// The tokens from `begin` up to `end`, with its initializer in place of each local constant.
/// `isOfFile` tells whether a declaration's name stands outside all functions.
Expansion withLocalConstants(Tokens code, size_t begin, size_t end,
                             const std::function<bool(const Token&)>& isOfFile);

} // namespace brook::frontend
