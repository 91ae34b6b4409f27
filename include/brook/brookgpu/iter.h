// Streams whose elements step evenly from one value towards another.
#ifndef BROOK_BROOKGPU_ITER_H
#define BROOK_BROOKGPU_ITER_H

#include "stream.h"

namespace brook {

class BROOK_API iter : public stream {
public:
    /// The further arguments are the extents as ints, the slowest first, and -1; the components of
    /// the first value; and those of the end.
    iter(StreamType type, ...);

    /// So that a kernel's `iter` parameter takes any stream.
    iter(const BasicStream& other) : stream(other) {}

    iter(const Shape& shape, float first, float end) { fill(shape, 1, &first, &end); }
    iter(const Shape& shape, float2 first, float2 end) { fill(shape, 2, &first.x, &end.x); }
    iter(const Shape& shape, float3 first, float3 end) { fill(shape, 3, &first.x, &end.x); }
    iter(const Shape& shape, float4 first, float4 end) { fill(shape, 4, &first.x, &end.x); }

    /// What `iter T name<shape> = iter(first, end)` stands for.
    template <typename T> static iter create(const Shape& shape, T first, T end) {
        return iter(shape, first, end);
    }

private:
    void fill(const Shape& shape, int components, const float* first, const float* end);
};

} // namespace brook

typedef brook::iter __BRTIter;

#endif
