// The transcendental functions as IR. A kernel keeps each as one `call`, and only the last step of
// a back end looks up its formula. See Note [Formulas] in formulas/numbers.h.
#pragma once

#include "ir/ir.h"

namespace brook::ir {

/// Straight code that is safe on every target. It gets its operands from the function's variables.
struct Formula {
    std::string name; ///< Such as "sin_f32".
    Function function;
    Value result;
    /// If there is a `rare` formula, it gives the result wherever this value is true.
    Value isRare{};
    std::unique_ptr<const Formula> rare{};

    Scalar type() const { return function.typeOf(result); }
};

/// For a built-in that `hasFormula`, and f32 or f64.
Formula formulaOf(std::string_view builtin, Scalar type);

} // namespace brook::ir
