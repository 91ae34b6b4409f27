#ifndef BROOK_CORE_MEMORY_KIND_H
#define BROOK_CORE_MEMORY_KIND_H

namespace brook {
namespace detail {

/// Whether a stream's memory is a plain pointer, a CUDA pointer or an OpenCL buffer.
enum MemoryKind { HostMemory, CudaMemory, OpenClMemory };

} // namespace detail
} // namespace brook

#endif
