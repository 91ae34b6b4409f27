#include <brook/brookgpu/iter.h>

#include "api/library/library.h"
#include "compat/brookgpu/stream_type.h"
#include "slabs/current_device.h"

#include <cmath>
#include <numeric>

namespace brook {

// BrookGPU's signature. The enumeration is passed as an int in any case.
#pragma GCC diagnostic ignored "-Wvarargs"
iter::iter(StreamType type, ...) {
    const int components = type >= __BRTFLOAT && type <= __BRTFLOAT4 ? type : 0;
    std::array<float, 8> values{};
    std::va_list arguments;
    va_start(arguments, type);
    const Shape shape = runtime::readShape(arguments);
    for (int index = 0; index < 2 * components; ++index)
        values[index] = static_cast<float>(va_arg(arguments, double));
    va_end(arguments);
    fill(shape, components, values.data(), &values[components]);
}

void iter::fill(const Shape& shape, int components, const float* first, const float* end) {
    using namespace runtime;
    BasicStream::operator=(streamOrFailure("declaring an iterator", BR_ERROR_DECLARATION, [&] {
        if (components == 0) throw Failure("its type must be one of float to float4");
        const std::array fields{static_cast<StreamType>(components), __BRTNONE};
        View view = View::declare(currentDevice(), shape, elementTypeOf(fields.data()));
        float4 from;
        float4 rise;
        int4 period(1);
        for (int component = 0; component < components; ++component) {
            const double span = double{end[component]} - first[component];
            const int32_t extent = std::max(view.extents[view.rank == 1 ? 0 : component], 1);
            // In its lowest terms, the step leaves no product to round where values are whole.
            const int32_t common =
                span == std::trunc(span) && std::isfinite(span)
                    ? std::gcd(static_cast<int32_t>(std::fmod(span, extent)), extent)
                    : 1;
            from[component] = first[component];
            rise[component] = static_cast<float>(span / common);
            period[component] = extent / common;
        }
        const std::array<Kernel, 4> kernels{brookIterate_float, brookIterate_float2,
                                            brookIterate_float3, brookIterate_float4};
        kernels[components - 1](from, rise, period, view.rank, streamOf(view));
        return view;
    }));
}

} // namespace brook
