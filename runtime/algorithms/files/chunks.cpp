#include "chunks.h"

#include <algorithm>

namespace brook::algorithms {
namespace {

constexpr int64_t mostBytesInChunk = int64_t{16} << 20;

/// `chunk` has one step of each axis before this one, and `bytes` in all.
void splitFrom(size_t axis, Chunk chunk, int64_t bytes,
               const std::function<void(const Chunk&)>& visit) {
    if (bytes <= mostBytesInChunk || axis == chunk.end.size()) return visit(chunk);
    const int64_t extent = chunk.end[axis];
    const int64_t stepBytes = bytes / extent;
    const int64_t steps = std::max<int64_t>(mostBytesInChunk / stepBytes, 1);
    for (int64_t first = 0; first < extent; first += steps) {
        chunk.first[axis] = first;
        chunk.end[axis] = std::min(first + steps, extent);
        splitFrom(axis + 1, chunk, (chunk.end[axis] - first) * stepBytes, visit);
    }
}

} // namespace

std::vector<int64_t> Chunk::extents() const {
    std::vector<int64_t> all(end.size());
    std::ranges::transform(end, first, all.begin(), std::minus());
    return all;
}

void forEachChunk(const std::vector<int64_t>& extents, size_t elementBytes,
                  const std::function<void(const Chunk&)>& visit) {
    auto bytes = static_cast<int64_t>(elementBytes);
    for (const int64_t extent : extents) bytes *= extent;
    splitFrom(0, {std::vector<int64_t>(extents.size()), extents}, bytes, visit);
}

} // namespace brook::algorithms
