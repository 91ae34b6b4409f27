// Checks every kernel of a file, and makes those that the host can launch.
#pragma once

#include "frontend/scan/generic.h"
#include "frontend/syntax/syntax.h"

namespace brook::frontend {

struct Kernels {
    std::vector<ir::Kernel> defined;
    std::vector<ir::Kernel> declared; ///< Only their names and parameters.
    std::vector<Generic> generics;
    std::vector<Generic> templates; ///< As in Program.
    std::map<std::string, Placement> placements;
    bool lacksSome = false; ///< A kernel has been left out for its faults.
};

Kernels makeKernels(const syntax::Unit& unit, Diagnostics& diagnostics,
                    const ir::PassObserver& observer);

} // namespace brook::frontend
