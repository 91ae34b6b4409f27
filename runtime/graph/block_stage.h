// One member of a group that the CPU runs in small blocks: its code, and where its streams lie.
#pragma once

#include "device/cpu/cpu_code.h"
#include "launch/argument_block.h"

#include <bit>

namespace brook::runtime::graph {

/// Where a stream's elements are while the group runs.
struct Place {
    enum Kind : uint8_t { Whole, OfBlock, OfStep };
    Kind kind = Whole;
    Memory memory = nullptr; ///< Of a whole stream.
    size_t offset = 0;       ///< In a thread's scratch memory.
    size_t elementBytes = 0;
};

/// What a thread has in hand. Kernels address whole streams, so a temporary is given the address
/// that its element 0 would have.
struct Cursor {
    char* scratch = nullptr;
    int64_t step = 0;
    int64_t block = 0;

    char* addressOf(const Place& place, int64_t element = 0) const {
        const int64_t first = place.kind == Place::Whole    ? 0
                              : place.kind == Place::OfStep ? step
                                                            : block;
        const auto start = std::bit_cast<uintptr_t>(
            place.kind == Place::Whole ? place.memory : scratch + place.offset);
        return std::bit_cast<char*>(start + (element - first) * place.elementBytes);
    }
};

class BlockStage {
public:
    BlockStage(ArgumentBlock& block, const codegen::Launch& launch);

    size_t stackBytes() const { return code_.stackBytes(); }

    /// Takes a range of items, which in a map are positions.
    void run(const Cursor& cursor, int64_t begin, int64_t end) const;

    std::vector<Place> buffers;
    /// The old values of outputs, and where the kernel expects them.
    std::vector<std::pair<Place, Place>> copies;
    /// Outputs that it computes in scratch memory, and the streams that they then go to.
    std::vector<std::pair<Place, Place>> flushes;

private:
    const CpuCode& code_;
    detail::CpuEntry entry_;
    std::vector<std::byte> arguments_;
};

} // namespace brook::runtime::graph
