// Makes plain maps and plain reductions of a kernel that has results.
//
// Note: parts
//
// A plain reduction has one result and no other output. Any other kernel with results runs as two
// or three kernels, its *parts*, which follow each other in the module. The runtime calls them in
// turn, and fuses them as it would any calls.
//
//   The kernel has             Its own part                     Then
//   outputs beside results     is a map, and writes each        "join" reduces that stream
//                              position's state to a stream
//   several results, or flags  is a reduction into a state      "split" stores each result
//
// "split" also follows a "join" that needs it. The kernel's own part keeps all its parameters, so
// that callers see its signature, but its results are Deferred. A later part takes the state first,
// and names its other parameters as the kernel does.
#pragma once

#include "frontend/check/contributions.h"

namespace brook::frontend {

/// Whether it writes anything but results.
bool hasOutputs(const ir::Kernel& kernel);

/// A kernel that is a plain reduction is its own only part. In a kernel that has outputs, `combine`
/// must not gather.
std::vector<ir::Kernel> partsOf(ir::Kernel kernel, Reduction reduction);

} // namespace brook::frontend
