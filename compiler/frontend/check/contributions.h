// Splits a body whose updates are known into what one position contributes, and how two
// contributions join.
#pragma once

#include "frontend/check/updates.h"

namespace brook::frontend {

/// Its *state* is the fields of the results, and then a flag for each choice or merging that a
/// position may leave alone, which says whether any has updated it. Both functions take the state
/// for one more parameter after the kernel's own, and name no result.
struct Reduction {
    std::vector<ir::Scalar> types;
    ir::Function body;
    ir::Function combine;
    std::vector<ir::Constant> identity{}; ///< Empty if there is none.
};

Reduction reductionOf(const Routine& routine, const Updates& updates);

} // namespace brook::frontend
