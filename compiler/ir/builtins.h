// The table of built-in functions. Adding one is adding a row in builtins.cpp.
#pragma once

#include "ir/ir.h"

#include <span>

namespace brook::ir {

class Builder;

struct Builtin {
    /// What the arguments are converted to, once they have a common type and component count.
    enum class Operands : uint8_t {
        Floats,
        Singles, ///< Floats and never doubles, as for `sqrtf`.
        Numbers,
        Truths,
        Words,
        Ints,     ///< Ints, from integers only.
        Integers, ///< Those of one type are not promoted.
        OwnBits,  ///< The type of the first, which is an integer.
        AnyBits,  ///< Left as it is. It must have the size of `bitsResult`.
    };
    /// Gives the components of the result, which may have none, then those of each output argument.
    using Expand = std::vector<Values> (*)(Builder&, std::span<const Values> arguments);
    using Evaluate = Constant (*)(std::span<const Constant> operands);

    std::string_view name;
    int inputCount = 1;
    Operands operands = Operands::Floats;
    /// Null for a function that stays a `call` instruction on each component.
    Expand expand = nullptr;
    /// Computes a `call` at compile time, to the bits that it has on every device. Null if the
    /// function has no `call`.
    Evaluate evaluate = nullptr;
    /// Of a transcendental function: what a host compiler makes of it in a constant.
    Evaluate evaluateAsHost = nullptr;
    int outputCount = 0;
    int requiredComponents = 0;
    int componentsOfLast = 0; ///< Set if the last input has fewer components than the others.
    Scalar bitsResult = Scalar::U32;
    /// Programs truncate its doubles, as in `int p = pow(10, n)`, and a device's own function may
    /// fall just short of a whole number.
    bool hasWholeResults = false;
    bool isInStd = false;
    bool hasFloatSpelling = false; ///< Its name may end in an `f`, as in C.

    /// See ir/formula.h.
    bool hasFormula() const { return evaluateAsHost != nullptr; }
};

std::span<const Builtin> builtins();
inline const Builtin& builtinAt(int index) { return builtins()[index]; }
/// The built-in's row in the table, or -1 if there is none of that name.
int builtinIndex(std::string_view name);

/// Every name that a program may call, with the `f` spellings.
std::vector<std::string> builtinSpellings();
/// The row for one of those names.
std::optional<Builtin> builtinSpelled(std::string_view name);

std::vector<Values> expandBuiltin(Builder& builder, const Builtin& builtin,
                                  std::span<const Values> arguments);

} // namespace brook::ir
