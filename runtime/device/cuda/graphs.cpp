#include "device/cuda/graphs.h"

#include <cstring>

namespace brook::runtime::cuda {
namespace {

/// The start of a PackedLaunch. The buffers and then the arguments follow it.
struct Head {
    Function function;
    std::array<int64_t, 3> grid;
    int groupSize;
    int bufferCount;
};

void launchOn(Queue queue, Repeats::Bytes launch) {
    Head head{};
    std::memcpy(&head, launch.data(), sizeof head);
    const std::byte* buffers = launch.data() + sizeof head;
    std::array<const void*, 1 + codegen::mostBuffers>
        parameters; // NOLINT(*-member-init): filled as far as it is read
    parameters[0] = buffers + head.bufferCount * sizeof(Memory);
    for (int index = 0; index < head.bufferCount; ++index)
        parameters[1 + index] = buffers + index * sizeof(Memory);
    driver().cuLaunchKernel(head.function, head.grid[0], head.grid[1], head.grid[2], head.groupSize,
                            1, 1, 0, queue, const_cast<void**>(parameters.data()), nullptr);
}

} // namespace

PackedLaunch::PackedLaunch(Function function, const codegen::Launch& launch,
                           std::span<const std::byte> arguments, std::span<const Memory> buffers) {
    const Head head{function, launch.grid, launch.groupSize, static_cast<int>(buffers.size())};
    for (const Repeats::Bytes part :
         {Repeats::Bytes(std::as_bytes(std::span(&head, 1))), std::as_bytes(buffers), arguments}) {
        std::memcpy(&bytes_[size_], part.data(), part.size());
        size_ += part.size();
    }
}

void Graphs::launch(Repeats::Bytes launch) {
    const ContextScope scope(context_);
    launchOn(nullptr, launch);
}

bool Graphs::record(std::span<const Repeats::Bytes> launches) try {
    const ContextScope scope(context_);
    if (graph_) driver().cuGraphExecDestroy(std::exchange(graph_, nullptr));
    if (!recording_) driver().cuStreamCreate(&recording_, independentQueue);
    Graph graph = nullptr;
    driver().cuStreamBeginCapture(recording_, relaxedCapture);
    try {
        for (const Repeats::Bytes launch : launches) launchOn(recording_, launch);
    } catch (const Failure&) {
        driver().cuStreamEndCapture.unchecked(recording_, &graph);
        throw;
    }
    driver().cuStreamEndCapture(recording_, &graph);
    const int status = driver().cuGraphInstantiateWithFlags.unchecked(&graph_, graph, 0);
    driver().cuGraphDestroy(graph);
    return status == 0;
} catch (const Failure&) {
    return false;
}

void Graphs::replay() {
    const ContextScope scope(context_);
    driver().cuGraphLaunch(graph_, nullptr);
}

} // namespace brook::runtime::cuda
