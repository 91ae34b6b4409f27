#include <brook/brookgpu/functions.h>

#include "api/stream_handle.h"
#include "slabs/current_device.h"

#include <chrono>
#include <cmath>
#include <cstdio>

namespace brook {

using namespace runtime;

Runtime* initialize(const char* name, void* /*context*/) {
    attempt("initialize", BR_ERROR_NOT_SUPPORTED, [&] {
        if (!name || meansDefault(name) || deviceOfThread()) return;
        const bool isKnown = backEndNamed(name) != nullptr;
        if (!isKnown)
            std::fprintf(stderr,
                         "brook: warning: there is no back end named '%s', so cpu is used\n", name);
        deviceOfThread() = &chooseDevice(isKnown ? name : "cpu", "");
    });
    // Programs only test it for null.
    return reinterpret_cast<Runtime*>(backEnds().data());
}

Runtime* initialize(const char* name, void* context, char** description, int* fewestPositions) {
    Runtime* const result = initialize(name, context);
    if (description) *description = const_cast<char*>(deviceName());
    if (fewestPositions) *fewestPositions = 0;
    return result;
}

void finalize() {
    if (deviceOfThread()) finish();
    deviceOfThread() = nullptr;
}

const char** runtimeTargets() {
    const ForkGuard guard;
    static std::array<const char*, 4> names = [] {
        std::array<const char*, 4> found{};
        size_t count = 0;
        for (const char* name : {"cpu", "cuda", "opencl"})
            if (!backEndNamed(name)->devices().empty()) found[count++] = name;
        return found;
    }();
    return names.data();
}

int64 microseconds() {
    using namespace std::chrono;
    return duration_cast<std::chrono::microseconds>(steady_clock::now().time_since_epoch()).count();
}

stream* sentinelStream(int rank) {
    thread_local std::array<stream, Shape::MaxRank + 1> sentinels;
    constexpr std::array<int, Shape::MaxRank> ones{1, 1, 1, 1};
    const float infinity = INFINITY;
    stream& sentinel = sentinels[rank < 0 || rank > Shape::MaxRank ? 0 : rank];
    const View* view = detail::StreamHandle::viewOf(sentinel);
    if (!view || view->cell->device != deviceOfThread()) {
        sentinel =
            BasicStream(Shape::fromSlowest(rank, ones.data()), detail::elementTypeOf<float>());
        sentinel.read(&infinity);
    }
    return &sentinel;
}

} // namespace brook

float4 streamSize(const brook::stream& given) {
    const brook::Shape shape = given.shape();
    float4 size;
    for (int component = 0; component < shape.rank(); ++component)
        size[component] = static_cast<float>(shape[shape.rank() - 1 - component]);
    return size;
}
