// BrookGPU's stream, which is also what every kernel takes.
#ifndef BROOK_BROOKGPU_STREAM_H
#define BROOK_BROOKGPU_STREAM_H

#include "../core/basic_stream.h"
#include "stream_type.h"

namespace brook {

/// What a stream's `->` gives. It lasts as long as any copy of that stream.
class BROOK_API StreamInterface {
public:
    unsigned getDimension() const;
    /// The slowest dimension first.
    const unsigned* getExtents() const;
    unsigned getTotalSize() const;
    unsigned getElementSize() const;
    unsigned getFieldCount() const;
    StreamType getIndexedFieldType(unsigned index) const;

    void Read(const detail::HostSource& source, BROOK_DETAIL_CALL_SITE) const;
    void Write(const detail::HostDestination& destination, BROOK_DETAIL_CALL_SITE) const;

    // Sharing textures is not supported: these fail with BR_ERROR_NOT_SUPPORTED.
    void* getIndexedFieldRenderData(unsigned index) const;
    void synchronizeRenderData() const;

private:
    StreamInterface();
};

class BROOK_API stream : public BasicStream {
public:
    stream() {}
    stream(const BasicStream& other) : BasicStream(other) {}
    stream(const StreamInterface* other);
    /// The extents follow as ints, the slowest first, and then -1.
    stream(const StreamType* fields, ...);
    stream(const unsigned extents[], unsigned rank, const StreamType* fields,
           bool isReadOnly = false);

    template <typename T> static stream create(int x) {
        return BasicStream(Shape(x), detail::elementTypeOf<T>());
    }
    template <typename T> static stream create(int y, int x) {
        return BasicStream(Shape(y, x), detail::elementTypeOf<T>());
    }

    StreamInterface* operator->() const;
    operator StreamInterface*() const { return operator->(); }

    stream domain(const Shape& first, const Shape& end) const {
        return BasicStream::domain(first, end);
    }
    // These take x first.
    stream domain(int first, int end) const { return domain(Shape(first), Shape(end)); }
    stream domain(int2 a, int2 b) const { return domain(Shape(a.y, a.x), Shape(b.y, b.x)); }
    stream domain(int3 a, int3 b) const {
        return domain(Shape(a.z, a.y, a.x), Shape(b.z, b.y, b.x));
    }
    stream domain(int4 a, int4 b) const {
        return domain(Shape(a.w, a.z, a.y, a.x), Shape(b.w, b.z, b.y, b.x));
    }
};

} // namespace brook

inline void streamRead(const brook::stream& destination, const brook::detail::HostSource& source,
                       const brook::detail::CallSite& site = brook::detail::CallSite()) {
    destination.read(source, 0, site);
}
inline void streamWrite(const brook::stream& source,
                        const brook::detail::HostDestination& destination,
                        const brook::detail::CallSite& site = brook::detail::CallSite()) {
    source.write(destination, 0, site);
}

#endif
