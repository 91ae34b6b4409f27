// Picks out of a preprocessed file the kernels, and the types and constants that they name. The
// rest is host code, which is never parsed.
#pragma once

#include "frontend/token.h"

#include <optional>
#include <set>

namespace brook::frontend {

struct KernelText {
    Tokens head;       ///< Up to and including the name.
    Tokens parameters; ///< Between the parentheses.
    Tokens body;       ///< With its braces; empty in a prototype.
    Tokens all;
    Tokens groupSize{};   ///< The parentheses of its Attribute[GroupSize(...)].
    bool isParsed = true; ///< Not if it is broken, or a prototype that is not needed.

    const Token& name() const { return head.back(); }
};

struct Selection {
    std::vector<KernelText> kernels;
    std::vector<Tokens> declarations;
    /// The declarations in the main file that the kernels' parameters need.
    std::vector<Tokens> interface;
    /// The kernels that host code gives to streamGatherOp or streamScatterOp.
    std::set<std::string> streamOps{};
};

/// If a kernel's head has its `kernel` or `reduce` at `index`: the whole head.
std::optional<Tokens> kernelHeadAt(Tokens tokens, size_t index);

Selection select(Tokens tokens, Diagnostics& diagnostics);

} // namespace brook::frontend
