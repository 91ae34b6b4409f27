// Types a call of a function from the table of built-ins, and builds it.
#pragma once

#include "frontend/check/arithmetic.h"
#include "ir/builtins.h"

namespace brook::frontend {

struct BuiltinCall {
    const ir::Builtin& builtin;
    std::string name; ///< As the program spells it.
    SourceLocation where;
    std::vector<Operand> inputs{};
    std::vector<Place> outputs{};
};

Operand applyBuiltin(BuiltinCall call, ir::Builder& b, Arithmetic& arithmetic,
                     Diagnostics& diagnostics);

} // namespace brook::frontend
