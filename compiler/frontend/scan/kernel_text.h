// Finds the kernels among a file's tokens.
#pragma once

#include "frontend/scan/placement.h"
#include "frontend/scan/token.h"

#include <optional>
#include <vector>

namespace brook::frontend {

struct KernelText {
    Tokens head;       ///< Up to and including the name.
    Tokens parameters; ///< Between the parentheses.
    Tokens body;       ///< With its braces; empty in a prototype.
    Tokens all;
    Tokens groupSize{}; ///< The parentheses of its Attribute[GroupSize(...)].
    /// Between the angle brackets: after `template`, or after the name of an instantiation.
    Tokens types{};
    bool isInstantiation = false;
    bool isParsed = true; ///< False for a broken kernel, or a prototype that is not needed.
    std::string qualifiedName{};
    Placement placement{};
    size_t usingLength = 0; ///< The tokens of the `using` statements that start its body.

    const Token& name() const { return head.back(); }
    bool isGeneric() const { return !types.empty() && !isInstantiation; }
};

/// If a kernel's head has its `kernel` or `reduce` at `index`: the whole head.
std::optional<Tokens> kernelHeadAt(Tokens tokens, size_t index);

std::vector<KernelText> findKernels(Tokens tokens, Diagnostics& diagnostics);

/// Leaves one kernel of each qualified name to be parsed: the definition, or else a prototype.
/// Sub-kernels may overload it.
void dropRepeats(std::vector<KernelText>& kernels, Diagnostics& diagnostics);

} // namespace brook::frontend
