#pragma once

#include "api/view.h"

namespace brook::runtime {

/// A stream's scalars, on the host. Those of a struct are taken for floats.
struct Numbers {
    std::vector<double> values;
    size_t components = 0;

    /// Throws Failure.
    explicit Numbers(const View& view);
};

} // namespace brook::runtime
