// Streams that share their memory with other code. docs/interop.md gives the rules.
#ifndef BROOK_INTEROP_H
#define BROOK_INTEROP_H

#include "Stream.h"
#include "core/memory_kind.h"

struct CUstream_st;       // cudaStream_t and CUstream point to one.
struct _cl_mem;           // cl_mem
struct _cl_command_queue; // cl_command_queue
struct DLManagedTensor;
struct DLManagedTensorVersioned; // <brook/dlpack.h> defines both.

namespace brook {
namespace detail {

BROOK_API BasicStream wrap(MemoryKind kind, const void* memory, bool isReadOnly, const Shape& shape,
                           const ElementType& type, void* queue);
/// `type` may be null.
BROOK_API BasicStream wrap(DLManagedTensor* tensor, const ElementType* type, void* queue);
BROOK_API BasicStream wrap(DLManagedTensorVersioned* tensor, const ElementType* type, void* queue);

/// While this object exists, the caller may use the stream's memory directly.
class BROOK_API Access {
protected:
    Access(const BasicStream& given, MemoryKind kind, const ElementType& type, void* queue);
    ~Access();
    void* address() const { return static_cast<char*>(memory_) + offset_; }

    void* memory_;
    size_t offset_;

private:
    Access(const Access&);
    Access& operator=(const Access&);

    BasicStream stream_;
    void* queue_;
};

template <typename T> struct Unqualified {
    typedef T Type;
    enum { IsConst = 0 };
};
template <typename T> struct Unqualified<const T> {
    typedef T Type;
    enum { IsConst = 1 };
};

} // namespace detail

/// A stream on the CPU. With a pointer to const, it cannot be written.
template <typename T>
Stream<typename detail::Unqualified<T>::Type> wrapHost(T* elements, const Shape& shape) {
    return detail::wrap(detail::HostMemory, elements, detail::Unqualified<T>::IsConst, shape,
                        detail::elementTypeOf<typename detail::Unqualified<T>::Type>(), 0);
}

/// Brook's work waits for what `producer` has been given so far.
template <typename T>
Stream<typename detail::Unqualified<T>::Type> wrapCuda(T* elements, const Shape& shape,
                                                       CUstream_st* producer = 0) {
    return detail::wrap(detail::CudaMemory, elements, detail::Unqualified<T>::IsConst, shape,
                        detail::elementTypeOf<typename detail::Unqualified<T>::Type>(), producer);
}

/// Waits for `producer` as wrapCuda does. The stream lives on the queue's device, in its context.
template <typename T>
Stream<T> wrapOpenCl(_cl_mem* buffer, const Shape& shape, _cl_command_queue* producer) {
    return detail::wrap(detail::OpenClMemory, buffer, false, shape, detail::elementTypeOf<T>(),
                        producer);
}

/// Takes ownership of the tensor, even if the call fails. `producer` is a CUDA stream or an OpenCL
/// queue.
inline stream fromDlPack(DLManagedTensor* tensor, void* producer = 0) {
    return detail::wrap(tensor, 0, producer);
}
/// The same for a given type. A vector or a struct may take up the tensor's last dimension.
template <typename T> Stream<T> fromDlPack(DLManagedTensor* tensor, void* producer = 0) {
    const detail::ElementType type = detail::elementTypeOf<T>();
    return detail::wrap(tensor, &type, producer);
}

/// The same two for a versioned tensor. If that is marked read-only, so is the stream.
inline stream fromDlPack(DLManagedTensorVersioned* tensor, void* producer = 0) {
    return detail::wrap(tensor, 0, producer);
}
template <typename T> Stream<T> fromDlPack(DLManagedTensorVersioned* tensor, void* producer = 0) {
    const detail::ElementType type = detail::elementTypeOf<T>();
    return detail::wrap(tensor, &type, producer);
}

/// A tensor that keeps the elements alive until its deleter is called, or null after a failure.
/// What `consumer` is given from now on waits for Brook's work so far.
BROOK_API DLManagedTensor* toDlPack(const BasicStream& given, void* consumer = 0);
/// The same as a versioned tensor, which can also stand for a stream that cannot be written.
BROOK_API DLManagedTensorVersioned* toVersionedDlPack(const BasicStream& given, void* consumer = 0);

/// The calling thread's new streams will live where this one does.
BROOK_API void useDeviceOf(const BasicStream& given);

/// While one exists, this thread's calls on shared memory may be held back and fused. Other code
/// must then keep away from that memory, except through an access object, and must not free it.
class BROOK_API FusionScope {
public:
    FusionScope();
    ~FusionScope();

private:
    FusionScope(const FusionScope&);
    FusionScope& operator=(const FusionScope&);
};

// These hand out a stream's own memory, or null after a failure. Work that is submitted to the
// queue while such an object exists runs after Brook's earlier work, and before Brook's later work.

template <typename T> class HostAccess : detail::Access {
public:
    explicit HostAccess(const Stream<T>& given)
        : Access(given, detail::HostMemory, detail::elementTypeOf<T>(), 0) {}
    T* data() const { return static_cast<T*>(address()); }
};

template <typename T> class CudaAccess : detail::Access {
public:
    explicit CudaAccess(const Stream<T>& given, CUstream_st* queue = 0)
        : Access(given, detail::CudaMemory, detail::elementTypeOf<T>(), queue) {}
    T* data() const { return static_cast<T*>(address()); }
};

/// With no queue, the constructor waits for Brook's work, and the caller's own work must finish
/// before the object is destroyed.
template <typename T> class OpenClAccess : detail::Access {
public:
    explicit OpenClAccess(const Stream<T>& given, _cl_command_queue* queue = 0)
        : Access(given, detail::OpenClMemory, detail::elementTypeOf<T>(), queue) {}
    _cl_mem* buffer() const { return static_cast<_cl_mem*>(memory_); }
    /// Where the first element is in the buffer, in bytes.
    size_t offset() const { return offset_; }
};

} // namespace brook

#endif
