// What domainOffset and domainSize have set, for a thread's next call of a kernel.
#pragma once

#include <brook/core/generated.h>

#include <optional>

namespace brook::runtime {

struct ExecutionDomain {
    std::optional<uint4> offset;
    std::optional<uint4> size;

    bool isSet() const { return offset || size; }

    /// The calling thread's setting for this kernel, which is then forgotten.
    static ExecutionDomain take(const detail::KernelImage& kernel);
    /// The same setting, to be changed.
    static ExecutionDomain& of(const detail::KernelImage& kernel);
};

} // namespace brook::runtime
