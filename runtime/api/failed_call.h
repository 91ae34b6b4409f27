// Leaves the failure of a call on the streams that it would have written.
#pragma once

#include "base/failure.h"

#include <brook/core/generated.h>

namespace brook::runtime {

/// The kernel need not be one that can be loaded. The failure takes in those of the call's inputs,
/// so that one check of an output collects them all.
void spoilOutputs(detail::KernelImage& kernel, const detail::Argument* arguments, Failure& failure);

} // namespace brook::runtime
