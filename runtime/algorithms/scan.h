#pragma once

#include "types.h"

namespace brook::algorithms {

struct Scan {
    int op = Plus; ///< A JOIN_ of sizes.h.
    bool isExclusive = false;
    /// What the lines start from: one value, or those that neighbouring lines take in turn. If
    /// there is none, they start from the identity.
    std::optional<stream> first{};
};

/// `from` has the shape of some Lines, and a type that kernels compute in.
stream scanned(In from, const Scan& scan = {});

} // namespace brook::algorithms
