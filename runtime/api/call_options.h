// What a call carries besides its arguments.
#pragma once

#include <brook/core/vector_types.h>

#include <optional>

namespace brook::runtime {

struct WriteFilter;

/// The box of positions at which a map runs, x first. What is not given follows from its streams.
struct ExecutionDomain {
    std::optional<uint4> offset;
    std::optional<uint4> size;

    bool isSet() const { return offset || size; }
};

struct CallOptions {
    ExecutionDomain domain{};
    /// A mask of the positions that it may write, and a count of those that it does.
    WriteFilter* filter = nullptr;
    /// The caller's CUDA stream or OpenCL queue. The call comes after the work that is in it, and
    /// before what it is given later, so it does not wait to be fused.
    std::optional<void*> queue{};
    /// BRT_CHECK checks the program's calls, and only they may pass vectors of another length. The
    /// runtime and the library rely on exact types.
    bool isFromProgram = false;
};

} // namespace brook::runtime
