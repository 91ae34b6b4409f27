// Finds what is legal but surely not meant. It needs no types, so a generic kernel is seen once.
#pragma once

#include "frontend/syntax/syntax.h"

namespace brook::frontend {

/// Refuses each comma whose left side does nothing.
void checkCommas(const syntax::Unit& unit, Diagnostics& diagnostics);

/// Warns of a missing `return`, an output that is never written, and a forgotten `out`.
void warnOfMistakes(const syntax::Function& function, Diagnostics& diagnostics);

} // namespace brook::frontend
