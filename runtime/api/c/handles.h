// What the C API's opaque pointers point to.
#pragma once

#include "api/kernel.h"

#include <brook/brook_c.h>

struct brook_stream {
    brook::BasicStream stream;
    const brook_type* type;
};

namespace brook::runtime::c {

/// A brook_kernel's `internal`.
struct Callee {
    Kernel kernel;
    /// Its module's kernels, by KernelImage::index. A generic kernel's instances are among them.
    const brook_kernel* descriptions;
};

} // namespace brook::runtime::c
