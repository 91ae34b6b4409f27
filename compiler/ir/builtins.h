// The table of built-in functions. Adding one is adding a row in builtins.cpp.
#pragma once

#include "ir/ir.h"

#include <span>

namespace brook::ir {

class Builder;

struct Builtin {
    /// What the arguments are converted to, once they have a common type and component count.
    enum class Operands : uint8_t { Floats, Numbers, Truths, Words };
    /// Gives the components of the result, then those of each output argument.
    using Expand = std::vector<Values> (*)(Builder&, std::span<const Values> arguments);

    std::string_view name;
    int inputCount = 1;
    Operands operands = Operands::Floats;
    /// Null for a function of the C library, which stays a `call` instruction on each component.
    Expand expand = nullptr;
    /// Computes a library function at compile time. Only fma, with its three operands, has none.
    double (*evaluate)(double, double) = nullptr;
    /// The library function gives the same bits everywhere.
    bool isExact = false;
    int outputCount = 0;
    int requiredComponents = 0;
    int componentsOfLast = 0; ///< Set if the last input has fewer components than the others.
    /// Corrects one component's result where the true one is a whole number. Programs truncate
    /// those, as in `int p = pow(10, n)`, and a device's function may fall just short.
    Value (*makeExact)(Builder&, const Values& operands, Value result) = nullptr;
};

std::span<const Builtin> builtins();
inline const Builtin& builtinAt(int index) { return builtins()[index]; }
/// The built-in's row in the table, or -1 if there is none of that name.
int builtinIndex(std::string_view name);

std::vector<Values> expandBuiltin(Builder& builder, const Builtin& builtin,
                                  std::span<const Values> arguments, bool makesExact = false);

} // namespace brook::ir
