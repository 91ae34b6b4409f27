// What a back end provides. A device only allocates, copies, loads code and launches; every rule of
// the language lives above it. Work runs in the order in which it is given, from any thread.
#pragma once

#include "base/fork.h"
#include "base/observe/spans.h"
#include "base/observe/timeline.h"
#include "base/once.h"
#include "device/device_code.h"
#include "device/sparse_memory.h"
#include "device/timing.h"
#include "memory_pool.h"

#include <brook/core/memory_kind.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <span>

namespace brook::runtime {

/// Rows of bytes, on a device or on the host.
struct Rows {
    Memory memory = nullptr;
    size_t offset = 0;
    size_t pitch = 0;
    bool isOnHost = false; ///< Then `memory` is a plain pointer.
};

/// How a device runs several calls in one sweep over memory.
enum class FusionMethod : uint8_t {
    None,
    OneKernel,   ///< It has a compiler.
    SmallBlocks, ///< Its kernels are host functions.
};

class Device : public Allocator {
public:
    Device(std::string_view backEnd, std::string_view model, size_t memoryBytes,
           bool hasDriver = true);
    ~Device() override;

    /// "cuda: NVIDIA H100"
    const std::string& name() const { return name_; }
    std::string_view backEnd() const { return std::string_view(name_).substr(0, name_.find(':')); }
    size_t memoryBytes() const { return memoryBytes_; }
    MemoryPool& pool() { return pool_; }
    /// It then acts as if it had no more memory. Only before it is first used.
    void limitTo(size_t bytes) { pool_.limitTo(memoryBytes_ = std::min(memoryBytes_, bytes)); }

    /// In the child of a fork: its driver, or a half-done call, was left behind in the parent.
    bool isDead() const { return hasDriver_ ? areDriversDead() : isProcessUnsound(); }
    void requireAlive() const {
        if (isDead()) refuseInChild();
    }

    virtual bool isGpu() const = 0;
    /// Whether it is a CompoundDevice.
    virtual bool isCompound() const { return false; }
    /// Itself, or for a compound device, the member that runs the calls which are not cut.
    virtual Device& home() { return *this; }
    /// Among how many devices, or passes over one, it would share out a stream of this size.
    virtual int64_t slabsFor(size_t /*bytes*/) const { return 1; }
    /// Which API can address its memory.
    virtual detail::MemoryKind memoryKind() const = 0;
    /// How many of the host's threads share a launch; 0 if it does not use the thread pool.
    virtual int poolThreads() const { return 0; }
    /// Whether a group may spin until one that started before it has got somewhere.
    virtual bool letsGroupsWait() const { return false; }
    virtual FusionMethod fusionMethod() const = 0;
    bool hasCompiler() const { return fusionMethod() == FusionMethod::OneKernel; }
    /// About how long it takes to get new code. Work that has come back for that long is likely to
    /// go on until the code is there.
    std::chrono::milliseconds patience() const;
    /// Of a launch, beyond which its arguments take a transfer of their own.
    virtual int mostParameterBytes() const { return INT32_MAX; }

    virtual std::unique_ptr<DeviceCode> load(const KernelSource& kernel) = 0;

    virtual void zero(Memory memory, size_t bytes) = 0;
    /// Returns when it is done with the host's side.
    virtual void copy(const Rows& to, const Rows& from, size_t rowBytes, size_t rowCount) = 0;
    /// Runs `work`, which may queue calls of the device's own API on these blocks.
    virtual void runNatively(std::span<const Memory> /*blocks*/,
                             const std::function<void()>& work) {
        work();
    }
    /// `theirs` is another program's CUDA stream or OpenCL queue. Its later work waits for ours so
    /// far, or ours for its.
    virtual void handOver(void* /*theirs*/) {}
    virtual void takeOver(void* /*theirs*/) {}
    /// The block as that API knows it. From now on, other code may read and write it there.
    virtual Memory nativeMemoryOf(Memory block) { return block; }
    /// While the result lives, other code may count on work on this block having been submitted.
    virtual std::shared_ptr<void> expose(Memory /*block*/) { return nullptr; }
    /// A little of the host's memory that kernels can write, or none. It saves a transfer.
    virtual Buffer takeMailbox(size_t /*bytes*/) { return {}; }

    /// Of its sparse memory, or zero if it has none.
    virtual size_t pageBytes() { return 0; }
    /// Whether kernels run slower on it, since they look up its pages themselves.
    virtual bool hasSlowPages() const { return false; }
    /// Throws OutOfMemory.
    virtual std::unique_ptr<SparseMemory> reserve(size_t /*bytes*/) { return nullptr; }
    /// Copies one row from another device without the host's help, or gives false.
    virtual bool copyFromPeer(const Rows& /*to*/, Device& /*peer*/, const Rows& /*from*/,
                              size_t /*bytes*/) {
        return false;
    }
    /// While the result lives, this memory of the host's crosses the link at full speed.
    virtual std::shared_ptr<void> pin(void* /*memory*/, size_t /*bytes*/) { return nullptr; }
    /// Starts a transfer of one row. It follows only the earlier work of its lane, and may go on
    /// until `finishLanes`. One thread at a time may use lanes.
    virtual void copyInLane(int /*lane*/, const Rows& to, const Rows& from, size_t bytes) {
        copy(to, from, bytes, 1);
    }
    /// The lane, and the device's other work, each wait for what the other has been given so far.
    virtual void joinLane(int /*lane*/) {}
    virtual void finishLanes() {}

    virtual void finish() = 0;
    virtual bool isIdle() = 0;
    /// Runs `work`, which gives it launches. Null if it cannot time them.
    virtual std::unique_ptr<Timing> time(const std::function<void()>& work);

    /// Copies between two of its own blocks.
    void duplicate(Memory to, Memory from, size_t bytes);
    /// A new buffer that holds these bytes.
    Buffer upload(std::span<const std::byte> bytes);

    /// The bytes that a large copy reads and writes in a second. It is measured on first use, and
    /// is zero if that fails.
    virtual int64_t bandwidth();
    /// Null if the work is done by the time that it has been given.
    observe::Timeline* timeline();

    /// For tests. It may miss launches that threads make at the same time.
    int64_t launchCount() const { return launchCount_; }
    void countLaunch() { launchCount_.store(launchCount_ + 1, std::memory_order_relaxed); }

private:
    virtual std::unique_ptr<observe::DeviceClock> makeClock() { return nullptr; }

    std::string name_;
    size_t memoryBytes_;
    bool hasDriver_;
    MemoryPool pool_;
    std::atomic<int64_t> launchCount_ = 0;
    Once isMeasured_;
    int64_t bandwidth_ = 0;
    Once isTimed_;
    std::unique_ptr<observe::Timeline> timeline_;
};

/// Devices live as long as the process, since streams may outlive any other owner.
using Devices = std::vector<Device*>;

} // namespace brook::runtime
