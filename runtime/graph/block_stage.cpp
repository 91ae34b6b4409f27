#include "graph/block_stage.h"

#include "device/cpu/past_caches.h"

namespace brook::runtime::graph {

BlockStage::BlockStage(ArgumentBlock& block, const codegen::Launch& launch)
    : code_(static_cast<const CpuCode&>(block.code())), entry_(code_.entryOf(launch.variant)) {
    const std::span<const std::byte> bytes = block.bytesFor(launch);
    arguments_.assign(bytes.begin(), bytes.end());
    for (Memory memory : block.buffers()) buffers.push_back({.memory = memory});
}

void BlockStage::run(const Cursor& cursor, int64_t begin, int64_t end) const {
    for (const auto& [from, to] : copies)
        std::memcpy(cursor.addressOf(to, begin), cursor.addressOf(from, begin),
                    (end - begin) * to.elementBytes);
    std::array<Memory, codegen::mostBuffers>
        addresses; // NOLINT(*-member-init): filled as far as it is read
    for (size_t index = 0; index < buffers.size(); ++index)
        addresses[index] = cursor.addressOf(buffers[index]);
    entry_(arguments_.data(), addresses.data(), begin, end);
    for (const auto& [from, to] : flushes)
        copyPastCaches(cursor.addressOf(to, begin), cursor.addressOf(from, begin),
                       (end - begin) * to.elementBytes);
}

} // namespace brook::runtime::graph
