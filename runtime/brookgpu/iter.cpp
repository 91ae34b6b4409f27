#include <brook/brookgpu/iter.h>

#include "back_ends.h"
#include "brookgpu/stream_type.h"
#include "library/library.h"

namespace brook {

// BrookGPU's signature. The enumeration is passed as an int in any case.
#pragma GCC diagnostic ignored "-Wvarargs"
iter::iter(StreamType type, ...) {
    const int lanes = type >= __BRTFLOAT && type <= __BRTFLOAT4 ? type : 0;
    std::array<float, 8> values{};
    std::va_list arguments;
    va_start(arguments, type);
    const Shape shape = runtime::readShape(arguments);
    for (int index = 0; index < 2 * lanes; ++index)
        values[index] = static_cast<float>(va_arg(arguments, double));
    va_end(arguments);
    fill(shape, lanes, values.data(), &values[lanes]);
}

void iter::fill(const Shape& shape, int lanes, const float* first, const float* end) {
    using namespace runtime;
    BasicStream::operator=(streamOrFailure("declaring an iterator", BR_ERROR_DECLARATION, [&] {
        if (lanes == 0) throw Failure("its type must be one of float to float4");
        const std::array fields{static_cast<StreamType>(lanes), __BRTNONE};
        View view = View::declare(currentDevice(), shape, elementTypeOf(fields.data()));
        float4 from;
        float4 to;
        float4 extents(1, 1, 1, 1);
        for (int lane = 0; lane < lanes; ++lane) {
            from[lane] = first[lane];
            to[lane] = end[lane];
            extents[lane] = static_cast<float>(view.extents[view.rank == 1 ? 0 : lane]);
        }
        const auto run = [&](const auto& kernel) {
            kernel(from, to, extents, view.rank, streamOf(view));
        };
        if (lanes == 1) run(brookIterate_float);
        if (lanes == 2) run(brookIterate_float2);
        if (lanes == 3) run(brookIterate_float3);
        if (lanes == 4) run(brookIterate_float4);
        return view;
    }));
}

} // namespace brook
