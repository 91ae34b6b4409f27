// Turns Brook into C++ that Clang will parse but cannot type. Every type, literal and built-in
// depends on the parameter of a class template that is never instantiated:
//
//     template <class B> struct __brook@builtins {
//         typedef typename B::float float;  static B sqrt;  ...
//         struct __brook@unit { types, constants, and kernels as static member functions };
//     };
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

/// An instantiation becomes a function of this name and a number, which takes its type arguments
/// and then its parameters. So does each type found in host code, under the second of these names.
inline constexpr std::string_view instantiationStub = "__brook@instantiation";
inline constexpr std::string_view hostTypeStub = "__brook@type";

struct Desugared {
    struct Instantiation {
        std::string name;
        size_t typeCount = 0;
    };

    /// A token of kind Word is an identifier, whatever it means to C++; keywords are Punctuators.
    std::vector<Token> tokens;
    /// The Brook syntax that was taken out, by the location of the name that it belongs to.
    std::map<SourceLocation, syntax::Marks> marks;
    std::map<SourceLocation, const KernelText*> kernels;
    std::map<SourceLocation, Instantiation> instantiations;
    std::map<SourceLocation, std::string> assertions; ///< The text of each condition.
    std::map<SourceLocation, Refusal> refusals;
    std::map<SourceLocation, SourceLocation> hostFunctions; ///< Those that built-ins hide.
    // These two are by the opening brace of a struct.
    std::map<SourceLocation, int> packings;
    std::map<SourceLocation, Constructors> constructors;
    const Selection* selection = nullptr;
};

/// The wrappers are located at `start`.
Desugared desugar(const Selection& selection, SourceLocation start, Diagnostics& diagnostics);

} // namespace brook::frontend
