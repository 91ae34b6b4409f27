// The data of .npy files.
#pragma once

#include "chunks.h"
#include "host_stream.h"

namespace brook::algorithms {

/// Is given a chunk's elements in row-major order.
using TakeChunk = std::function<void(const Chunk&, const Bytes&)>;
using GiveChunk = std::function<Bytes(const Chunk&)>;

/// Without `wanted`, the elements have the file's type.
void readNpy(const InputFile& file, const module::Type* wanted, const Accept& accept,
             const TakeChunk& take);
/// It writes nothing before it has been given the first chunk.
void writeNpy(OutputFile& file, const module::Type& type, const std::vector<int64_t>& extents,
              const GiveChunk& give);

} // namespace brook::algorithms
