#include "wrapping.h"

namespace brook::python {
namespace {

/// They keep no array alive, and touch no memory until an array with their elements comes again.
struct RecentStreams {
    std::array<std::pair<Elements, brook_stream>, 16> entries{};
    size_t oldest = 0;
};

thread_local RecentStreams recentStreams;

} // namespace

Elements Elements::of(const Array& array, const brook_type& type, const Layout& layout) {
    Elements elements{array.data, &type, array.device(), array.isReadOnly};
    for (int dimension = 0; dimension < layout.shape.size(); ++dimension) {
        if (layout.shape[dimension] == 1 && elements.layout.shape.empty()) continue;
        elements.layout.shape.append(layout.shape[dimension]);
        elements.layout.strides.append(layout.strides[dimension]);
    }
    return elements;
}

std::optional<brook_stream> Elements::wrap(int rank) const {
    const auto size = static_cast<int64_t>(type->size);
    Dims strides(rank - layout.shape.size(), 0);
    for (const int64_t stride : layout.strides) {
        if (stride % size != 0) return std::nullopt;
        strides.append(stride / size);
    }
    return binding::wrap({.address = data, .strides = strides.begin(), .isReadOnly = isReadOnly},
                         device, *type,
                         Shape::fromSlowest(rank, layout.shape.paddedTo(rank).begin()));
}

std::optional<brook_stream> Elements::wrapAgain(int rank) const {
    RecentStreams& recent = recentStreams;
    for (const auto& [known, stream] : recent.entries)
        if (known == *this) return inRank(stream, rank);
    std::optional<brook_stream> stream = wrap(rank);
    if (stream) recent.entries[recent.oldest++ % recent.entries.size()] = {*this, *stream};
    return stream;
}

void Elements::forgetStreams() { recentStreams = {}; }

brook_stream inRank(const brook_stream& stream, int rank) {
    return stream.stream.shape().rank() == rank ? stream : binding::withRank(stream, rank);
}

void giveBack(const std::vector<Wrapping>& wrappings, const std::vector<Queue>& queues) {
    for (const Queue& queue : queues) binding::handOver(queue.gpu, queue.handle);
    // The memory of a library that has no queue for us may be freed as soon as we return.
    for (const Wrapping& each : wrappings)
        if (!each.library->isMutable) each.stream.stream.finish();
    for (const Wrapping& each : wrappings) binding::noteHandedOver(each.stream);
}

} // namespace brook::python
