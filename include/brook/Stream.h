// A stream whose element type is known. `float a<h, w>` in a .br file declares one.
#ifndef BROOK_STREAM_H
#define BROOK_STREAM_H

#include "VectorDataType.h"
#include "brookgpu/stream.h"
#include "brookplus/functions.h"

#if __cplusplus >= 201103L
#include <initializer_list>
#endif

namespace brook {
namespace detail {

template <typename Element, typename T> struct IfSame {};
template <typename T> struct IfSame<T, T> {
    typedef void Void;
};

#if __cplusplus >= 201103L
/// Takes any integer type, so that a braced list of extents gives no narrowing error.
struct Extent {
    template <typename Integer, typename = decltype(Integer() % 2)>
    Extent(Integer given) : value(static_cast<int64_t>(given)) {}
    operator int64_t() const { return value; }
    int64_t value;
};
#endif

} // namespace detail

template <typename T> class Stream : public stream {
public:
    typedef void BrookDetailVoid; ///< Generated code tells this template from others by it.

    Stream() {}
    Stream(const Shape& shape) : stream(BasicStream(shape, detail::elementTypeOf<T>())) {}
#if __cplusplus >= 201103L
    /// The slowest dimension first: Stream<float> a{height, width}.
    Stream(std::initializer_list<detail::Extent> extents)
        : Stream(Shape::fromSlowest(static_cast<int>(extents.size()), extents.begin())) {}
#endif
    /// The element type is not checked here, but when the stream is passed to a kernel.
    Stream(const BasicStream& other) : stream(other) {}

    using BasicStream::read;
    using BasicStream::write;
    /// Transfers from or to a std::vector, std::span or the like, whose size must be the stream's.
    template <typename Range>
    typename detail::IfSame<typename Range::value_type, T>::Void
    read(const Range& source, BROOK_DETAIL_CALL_SITE) const {
        readExactly(source.data(), source.size() * sizeof(T));
    }
    template <typename Range>
    typename detail::IfSame<typename Range::value_type, T>::Void
    write(Range& destination, BROOK_DETAIL_CALL_SITE) const {
        writeExactly(destination.data(), destination.size() * sizeof(T));
    }
    template <typename Span>
    typename detail::IfSame<typename Span::value_type, T>::Void
    write(const Span& destination, BROOK_DETAIL_CALL_SITE) const {
        writeExactly(destination.data(), destination.size() * sizeof(T));
    }

    Stream domain(const Shape& first, const Shape& end) const { return stream::domain(first, end); }

    // The rest is Brook+'s, and takes x first.

    Stream(unsigned short rank, const unsigned* extents, const char* textureApi = 0)
        : stream(Stream(detail::shapeFromFastest(rank, extents))) {
        if (textureApi) detail::refuseTextureSharing(*this);
    }

    Stream domain(const unsigned* first, const unsigned* end) const {
        const int rank = shape().rank();
        return domain(detail::shapeFromFastest(rank, first), detail::shapeFromFastest(rank, end));
    }
    Stream domain(int first, int end) const { return stream::domain(first, end); }
    Stream domain(int2 first, int2 end) const { return stream::domain(first, end); }
    Stream domain(int3 first, int3 end) const { return stream::domain(first, end); }
    Stream domain(int4 first, int4 end) const { return stream::domain(first, end); }

    /// The result, as a 1D output, makes a kernel run at its first `count` positions only.
    Stream execDomain(int count) const { return detail::firstPositionsOf(*this, count); }
    Device* getDevices(unsigned* count) const { return detail::deviceOf(*this, count); }
    void setProperty(const char* /*name*/, void* /*value*/) const {
        detail::refuseTextureSharing(*this);
    }
};

} // namespace brook

#include "brookplus/stream_name.h"

#endif
