// One device, with its copies of the blocks.
#pragma once

#include "graph/executor.h"
#include "slabs/serve/commands.h"

#include <unordered_map>

namespace brook::runtime::slabs {

class Worker {
public:
    explicit Worker(Device& device)
        : device_(device), twins_(device), executor_(graph::makeExecutor(device, twins_)) {}
    Worker(const Worker&) = delete;

    Device& device() const { return device_; }
    graph::Executor& executor() const { return *executor_; }
    Memory memoryOf(BlockId block) const { return copies_.at(block).memory; }
    /// Memory that the host can address counts as the host's.
    Rows rowsOf(const Place& place) const;

    /// Throws OutOfMemory.
    void hold(const Hold& hold);
    void drop(BlockId block);
    void fill(const Fill& fill);
    /// Readies the host's memory for transfers in the lanes of that device.
    void pin(BlockId block, Device& other);

private:
    struct Copy {
        Memory memory = nullptr;
        size_t bytes = 0;
        std::unique_ptr<SparseMemory> sparse{};
        bool triedPinning = false;
        std::shared_ptr<void> pin{};
    };

    Device& device_;
    graph::Twins twins_;
    std::unique_ptr<graph::Executor> executor_;
    std::unordered_map<BlockId, Copy> copies_;
};

} // namespace brook::runtime::slabs
