// A stream goes to or from a .npy file in chunks, so that the host need not hold all of it.
#pragma once

#include "file_access.h"

#include <functional>

namespace brook::algorithms {

/// A box whose elements follow each other in row-major order. The slowest axis comes first.
struct Chunk {
    std::vector<int64_t> first;
    std::vector<int64_t> end;

    std::vector<int64_t> extents() const;
};

/// In order. Even an empty shape has one.
void forEachChunk(const std::vector<int64_t>& extents, size_t elementBytes,
                  const std::function<void(const Chunk&)>& visit);

} // namespace brook::algorithms
