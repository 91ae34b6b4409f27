#pragma once

#include "types.h"

namespace brook::algorithms {

struct Scan {
    int op = Plus; ///< A JOIN_ of scan_constants.h.
    bool isExclusive = false;
    /// What the lines start from: one value, or several that neighbouring lines cycle through. If
    /// there is none, they start from the identity.
    std::optional<stream> first{};
};

/// `from` has the shape <outer, length, inner> of Lines, and a type that kernels compute in.
stream scanned(In from, const Scan& scan = {});

} // namespace brook::algorithms
