// Streams: arrays that live on a device.
#ifndef BROOK_CORE_STREAM_H
#define BROOK_CORE_STREAM_H

#include "error.h"
#include "shape.h"
#include "vector_types.h"

namespace brook {

namespace detail {
class StreamHandle;
}

/// A stream of any element type. Copies share their elements.
class BROOK_API stream {
public:
    /// Has no elements and cannot be used until another stream is assigned to it.
    stream() : handle_(0) {}
    stream(const Shape& shape, const detail::ElementType& type);
    stream(const stream& other);
    stream& operator=(const stream& other);
    ~stream();

    void swap(stream& other) {
        detail::StreamHandle* const mine = handle_;
        handle_ = other.handle_;
        other.handle_ = mine;
    }

    Shape shape() const;
    /// The number of elements.
    size_t size() const;

    /// Takes `size()` elements from the host.
    void read(const void* source) const;
    /// Gives `size()` elements to the host.
    void write(void* destination) const;

    /// A view of the elements from `first` up to `end`.
    stream domain(const Shape& first, const Shape& end) const;

    /// Waits until the stream has its values.
    void finish() const;

    /// The code of the first failure that reached this stream, which then counts as sound again.
    BRerror error() const;
    /// The messages of those failures, which are then forgotten. Valid until the next call.
    const char* errorLog() const;

private:
    friend class detail::StreamHandle;

    detail::StreamHandle* handle_;
};

/// `float a<h, w>` in a .br file declares a Stream<float>.
template <typename T> class Stream : public stream {
public:
    Stream() {}
    Stream(const Shape& shape) : stream(shape, detail::elementTypeOf<T>()) {}
    /// A kernel that is given it checks the type of its elements.
    Stream(const stream& other) : stream(other) {}
};

} // namespace brook

inline void streamRead(const brook::stream& destination, const void* source) {
    destination.read(source);
}
inline void streamWrite(const brook::stream& source, void* destination) {
    source.write(destination);
}

#endif
