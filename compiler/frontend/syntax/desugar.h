// Turns Brook into C++ that Clang will parse but cannot type. Every type, literal and built-in
// depends on the parameter of a class template that is never instantiated:
//
//     template <class B> struct __brook@builtins {
//         typedef typename B::float float;  static B sqrt;  ...
//         struct __brook@unit { types, constants, kernels as static member functions, wrappers };
//     };
//
// Each function of the host, be it a method, a constructor or an operator, stands alone in a
// wrapper struct, so that its faults harm nothing else. Placeholders there stand for the members of
// its own struct. Clang resolves no call of one: the checker does.
//
// A name in a namespace becomes one identifier, such as "a::x". `shared` becomes `volatile`. New
// tokens borrow the locations of the user's, so that messages point into the source.
#pragma once

#include "frontend/scan/selection.h"
#include "frontend/syntax/syntax.h"

#include <map>
#include <set>

namespace brook::frontend {

// Each of these names starts with `wrapperPrefix`.
inline constexpr std::string_view builtinsWrapper = "__brook@builtins";
inline constexpr std::string_view unitWrapper = "__brook@unit";
inline constexpr std::string_view literalWrapper = "__brook@literal";
/// Stands in a parameter's `[]`.
inline constexpr std::string_view openBound = "__brook@open";
/// A body starts with calls of these, which carry its GroupSize, and each `vout[N]` with its N.
inline constexpr std::string_view groupSizeCall = "__brook@group";
inline constexpr std::string_view mostPushesCall = "__brook@pushes";
inline constexpr std::string_view staticAssertCall = "__brook@assert";
inline constexpr std::string_view dependentType = "__brook@dependent";

/// A wrapper has this name and a number, and its function has the second name.
inline constexpr std::string_view functionWrapper = "__brook@function";
inline constexpr std::string_view wrappedFunction = "__brook@body";
// Placeholders in a wrapper. A constructor's `x(1)` becomes the statement `__brook@init.x(1);`.
inline constexpr std::string_view selfType = "__brook@self";
inline constexpr std::string_view thisObject = "__brook@this";
inline constexpr std::string_view initializedObject = "__brook@init";

/// An instantiation becomes a function of this name and a number, whose body is one call that
/// carries its template arguments. So does each type and each such call found in host code.
inline constexpr std::string_view instantiationStub = "__brook@instantiation";
inline constexpr std::string_view hostTypeStub = "__brook@type";
inline constexpr std::string_view hostCallStub = "__brook@call";
inline constexpr std::string_view templateArguments = "__brook@arguments";

struct Desugared {
    /// A token of kind Word is an identifier, whatever it means to C++; keywords are Punctuators.
    std::vector<Token> tokens;
    /// The Brook syntax that was taken out, by the location of the name that it belongs to.
    std::map<SourceLocation, syntax::Marks> marks;
    std::map<SourceLocation, const KernelText*> kernels;
    std::map<SourceLocation, std::string> instantiations; ///< The name of the kernel.
    std::map<SourceLocation, std::string> assertions;     ///< The text of each condition.
    std::map<SourceLocation, Refusal> refusals;
    std::map<SourceLocation, const Resolution*> callees; ///< Words that may name host functions.
    std::map<std::string, const FunctionText*> wrappers; ///< By name.
    std::set<SourceLocation> constantIfs;                ///< Each `if constexpr`.
    std::map<SourceLocation, int> packings;              ///< By the opening brace of a struct.
    const Selection* selection = nullptr;
};

/// The wrappers are located at `start`.
Desugared desugar(const Selection& selection, SourceLocation start, Diagnostics& diagnostics);

} // namespace brook::frontend
