// Launches into the default stream, one by one or as a CUDA graph. See the Note in repeats.h.
#pragma once

#include "device/cuda/context.h"
#include "device/cuda/repeats.h"
#include "device/device.h"

namespace brook::runtime::cuda {

/// A launch as plain bytes: its function, grid, buffers' addresses and arguments.
class PackedLaunch {
public:
    /// The arguments must be within the limit for a kernel's parameters.
    PackedLaunch(Function function, const codegen::Launch& launch,
                 std::span<const std::byte> arguments, std::span<const Memory> buffers);

    /// Those of its function and grid, which come first.
    static const size_t keyBytes;

    Repeats::Bytes bytes() const { return std::span(bytes_).first(size_); }

private:
    std::array<std::byte, 8192> bytes_;
    size_t size_ = 0;
};

class Graphs final : public Repeats::Target {
public:
    explicit Graphs(PrimaryContext& context) : context_(context) {}

    void launch(Repeats::Bytes launch) override { launchInto(nullptr, launch); }
    void launchInto(Queue queue, Repeats::Bytes launch);
    bool record(std::span<const Repeats::Bytes> launches) override;
    void update(size_t index, Repeats::Bytes launch) override;
    void replay() override;

private:
    PrimaryContext& context_;
    Graph graph_ = nullptr;
    std::vector<GraphNode> nodes_;
    RunnableGraph runnable_ = nullptr;
};

} // namespace brook::runtime::cuda
