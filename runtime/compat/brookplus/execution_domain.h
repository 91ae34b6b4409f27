// What domainOffset and domainSize have set, for a thread's next call of a kernel.
#pragma once

#include "api/call_options.h"

#include <brook/core/generated.h>

namespace brook::runtime {

/// The calling thread's setting for this kernel, which is then forgotten.
ExecutionDomain takeExecutionDomain(const detail::KernelImage& kernel);

} // namespace brook::runtime
