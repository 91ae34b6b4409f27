// Picks out of a preprocessed file the kernels, and the types and constants that they name. The
// rest is host code, which is never parsed.
#pragma once

#include "frontend/kernel_text.h"

#include <optional>
#include <set>

namespace brook::frontend {

struct Selection {
    std::vector<KernelText> kernels;
    std::vector<Tokens> declarations;
    /// The declarations in the main file that the kernels' parameters need.
    std::vector<Tokens> interface;
    /// The kernels that host code gives to streamGatherOp or streamScatterOp.
    std::set<std::string> streamOps{};
    /// The generic kernels that host code names, and the types that it may give them.
    std::set<std::string> genericsInUse{};
    std::vector<Tokens> hostTypes{};
};

Selection select(Tokens tokens, Diagnostics& diagnostics);

} // namespace brook::frontend
