// Turns Brook into C++ that Clang will parse but cannot type. Every type, literal and built-in
// depends on the parameter of a class template that is never instantiated:
//
//     template <class B> struct __brook_builtins {
//         typedef typename B::float float;  static B sqrt;  ...
//         struct __brook_unit { types, constants, and kernels as static member functions };
//     };
//
// `shared` becomes `volatile`. New tokens borrow the locations of the user's, so that messages
// point into the source.
#pragma once

#include "frontend/selection.h"
#include "frontend/syntax.h"

#include <map>
#include <set>

namespace brook::frontend {

inline constexpr std::string_view wrapperPrefix = "__brook_";
inline constexpr std::string_view builtinsWrapper = "__brook_builtins";
inline constexpr std::string_view unitWrapper = "__brook_unit";
inline constexpr std::string_view literalWrapper = "__brook_literal";
/// Stands in a parameter's `[]`.
inline constexpr std::string_view openBound = "__brook_open";
/// A body starts with calls of these, which carry its GroupSize, and each `vout[N]` with its N.
inline constexpr std::string_view groupSizeCall = "__brook_group";
inline constexpr std::string_view mostPushesCall = "__brook_pushes";

struct Desugared {
    /// A token of kind Word is an identifier, whatever it means to C++; keywords are Punctuators.
    std::vector<Token> tokens;
    /// What was taken out, by the location of the name that it belongs to.
    std::map<SourceLocation, syntax::Marks> marks;
    std::set<SourceLocation> prototypes;
    std::set<std::string> streamOps;
};

/// The wrappers are located at `start`.
Desugared desugar(const Selection& selection, SourceLocation start, Diagnostics& diagnostics);

} // namespace brook::frontend
