// Streams: arrays that live on a device. brook::stream and brook::Stream<T> are layers over this.
#ifndef BROOK_CORE_BASIC_STREAM_H
#define BROOK_CORE_BASIC_STREAM_H

#include "call_site.h"
#include "error.h"
#include "host_array.h"
#include "shape.h"
#include "vector_types.h"

namespace brook {

namespace detail {
class StreamHandle;
}

/// A stream of any element type. Copies share their elements.
class BROOK_API BasicStream {
public:
    /// Has no elements and cannot be used until another stream is assigned to it.
    BasicStream() : handle_(0) {}
    BasicStream(const Shape& shape, const detail::ElementType& type);
    BasicStream(const BasicStream& other);
    BasicStream& operator=(const BasicStream& other);
    ~BasicStream();

    void swap(BasicStream& other) {
        detail::StreamHandle* const mine = handle_;
        handle_ = other.handle_;
        other.handle_ = mine;
    }

    Shape shape() const;
    /// The number of elements.
    size_t size() const;

    /// Takes `size()` elements from a pointer or an array. The flags are Brook+'s: "nocopy" and
    /// "async" allow a transfer to finish after the call returns, but here it always finishes
    /// before.
    void read(const detail::HostSource& source, const char* flags = 0,
              BROOK_DETAIL_CALL_SITE) const;
    /// Gives `size()` elements to the host.
    void write(const detail::HostDestination& destination, const char* flags = 0,
               BROOK_DETAIL_CALL_SITE) const;
    /// Copies the elements of a stream of the same shape, which may be on another device.
    void assign(const BasicStream& source) const;

    /// A view of the elements from `first` up to `end`.
    BasicStream domain(const Shape& first, const Shape& end) const;

    /// Waits until the stream has its values.
    void finish() const;
    /// Whether `finish` would return at once.
    bool isSync() const;

    /// The code of the first failure that reached this stream, or BR_NO_ERROR. It clears the sticky
    /// error, so that the stream can be used again.
    BRerror error() const;
    /// The messages of those failures, which are then forgotten. Valid until the next call.
    const char* errorLog() const;

protected:
    /// These fail unless `bytes` is the size of the stream's elements together.
    void readExactly(const detail::HostSource& source, size_t bytes) const;
    void writeExactly(const detail::HostDestination& destination, size_t bytes) const;

private:
    friend class detail::StreamHandle;

    // Without these, `s[0]` and `s + 1` would compile, through BrookGPU's conversion to a pointer.
    struct UseStreamWriteOrDomain;
    UseStreamWriteOrDomain operator[](ptrdiff_t) const;
    UseStreamWriteOrDomain operator+(ptrdiff_t) const;

    detail::StreamHandle* handle_;
};

} // namespace brook

#endif
