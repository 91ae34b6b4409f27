#include "device/cuda/graphs.h"

#include <algorithm>
#include <cstring>

namespace brook::runtime::cuda {
namespace {

/// The start of a PackedLaunch. The buffers and then the arguments follow it.
struct Head {
    Function function;
    std::array<int64_t, 3> grid;
    std::array<int, 3> group;
    int bufferCount;
};

/// A PackedLaunch as the driver takes it.
class UnpackedLaunch : public KernelNode {
public:
    // NOLINTNEXTLINE(*-member-init): the addresses are filled as far as they are read
    explicit UnpackedLaunch(Repeats::Bytes launch) {
        Head head{};
        std::memcpy(&head, launch.data(), sizeof head);
        function = head.function;
        std::ranges::copy(head.grid, grid.begin());
        std::ranges::copy(head.group, group.begin());
        const std::byte* buffers = launch.data() + sizeof head;
        addresses_[0] = buffers + head.bufferCount * sizeof(Memory);
        for (int index = 0; index < head.bufferCount; ++index)
            addresses_[1 + index] = buffers + index * sizeof(Memory);
        parameters = const_cast<void**>(addresses_.data());
    }
    UnpackedLaunch(const UnpackedLaunch&) = delete;

private:
    std::array<const void*, 1 + codegen::mostBuffers> addresses_;
};

} // namespace

const size_t PackedLaunch::keyBytes = sizeof(Head);

PackedLaunch::PackedLaunch(Function function, const codegen::Launch& launch,
                           std::span<const std::byte> arguments, std::span<const Memory> buffers) {
    const auto [height, depth] = launch.groupLayers;
    const Head head{function,
                    launch.grid,
                    {launch.groupSize / (height * depth), height, depth},
                    static_cast<int>(buffers.size())};
    for (const Repeats::Bytes part :
         {Repeats::Bytes(std::as_bytes(std::span(&head, 1))), std::as_bytes(buffers), arguments}) {
        std::memcpy(&bytes_[size_], part.data(), part.size());
        size_ += part.size();
    }
}

void Graphs::launchInto(Queue queue, Repeats::Bytes launch) {
    const ContextScope scope(context_);
    const UnpackedLaunch one(launch);
    driver().cuLaunchKernel(one.function, one.grid[0], one.grid[1], one.grid[2], one.group[0],
                            one.group[1], one.group[2], 0, queue, one.parameters, nullptr);
}

bool Graphs::record(std::span<const Repeats::Bytes> launches) try {
    const ContextScope scope(context_);
    if (runnable_) driver().cuGraphExecDestroy(std::exchange(runnable_, nullptr));
    if (graph_) driver().cuGraphDestroy(std::exchange(graph_, nullptr));
    driver().cuGraphCreate(&graph_, 0);
    nodes_.resize(launches.size());
    for (size_t index = 0; index < launches.size(); ++index) {
        const UnpackedLaunch node(launches[index]);
        driver().cuGraphAddKernelNode(&nodes_[index], graph_,
                                      index > 0 ? &nodes_[index - 1] : nullptr, index > 0, &node);
    }
    driver().cuGraphInstantiateWithFlags(&runnable_, graph_, 0);
    return true;
} catch (const Failure&) {
    return false;
}

void Graphs::update(size_t index, Repeats::Bytes launch) {
    const ContextScope scope(context_);
    const UnpackedLaunch node(launch);
    driver().cuGraphExecKernelNodeSetParams(runnable_, nodes_[index], &node);
}

void Graphs::replay() {
    const ContextScope scope(context_);
    driver().cuGraphLaunch(runnable_, nullptr);
}

} // namespace brook::runtime::cuda
