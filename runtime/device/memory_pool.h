// Keeps freed device memory for reuse, since drivers take far longer to allocate than to launch.
// Reuse is safe at once, because a device runs its work in order.
#pragma once

#include "base/failure.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

namespace brook::runtime {

/// A device's own handle or address.
using Memory = void*;

class Allocator {
public:
    virtual ~Allocator() = default;

    /// Rounds up a little, so that streams of nearly one size can use each other's memory.
    virtual size_t blockSizeFor(size_t bytes) const;
    /// Throws OutOfMemory.
    virtual Memory allocate(size_t bytes) = 0;
    /// Waits for work that still uses the memory, or leaves that to the driver.
    virtual void release(Memory memory, size_t bytes) noexcept = 0;
};

class MemoryPool;

/// Owns device memory, whose contents start undefined.
class Buffer {
public:
    Buffer() = default;
    Buffer(MemoryPool& pool, Memory memory, size_t bytes)
        : pool_(&pool), memory_(memory), bytes_(bytes) {}
    Buffer(Buffer&& other) noexcept { *this = std::move(other); }
    Buffer& operator=(Buffer&& other) noexcept;
    ~Buffer();

    static Buffer borrowing(Memory memory) {
        Buffer buffer;
        buffer.memory_ = memory;
        return buffer;
    }

    Memory memory() const { return memory_; }
    bool isBorrowed() const { return memory_ && !pool_; }
    /// For memory that work outside the device's order may still be using when it is freed.
    void neverReuse() { isReusable_ = false; }

private:
    MemoryPool* pool_ = nullptr;
    Memory memory_ = nullptr;
    size_t bytes_ = 0;
    bool isReusable_ = true;
};

class MemoryPool {
public:
    MemoryPool(Allocator& allocator, size_t mostIdleBytes);

    /// Gives all idle memory back to the device before it fails.
    Buffer take(size_t bytes);
    /// It is to take no more of the device than this. Only before it is first used.
    void limitTo(size_t bytes) {
        mostBytes_ = bytes;
        mostIdleBytes_ = std::min(mostIdleBytes_, bytes / 8);
    }
    /// For an allocator that keeps freed blocks itself. Only before it is first used.
    void keepNothing() { mostIdleBytes_ = 0; }
    /// While this is set, the thread's buffers are new, and are never freed. A CUDA graph that is
    /// being captured will use them whenever it is replayed.
    static inline thread_local bool takesForGood = false;
    /// Of the buffers that have not been given back.
    size_t bytesInUse();

    /// The same for anything else that takes the device's memory, such as loading or launching
    /// code.
    template <typename Action> auto withRoom(const Action& action) {
        try {
            return action();
        } catch (const OutOfMemory&) {
            releaseIdle();
            return action();
        }
    }

private:
    friend class Buffer;

    struct Block {
        Memory memory;
        size_t bytes;
    };

    void charge(size_t bytes);
    void giveBack(Block block, bool isReusable) noexcept;
    void releaseIdle();
    void releaseOldest(std::unique_lock<std::mutex>& lock) noexcept;

    Allocator& allocator_;
    size_t mostIdleBytes_;
    size_t mostBytes_ = SIZE_MAX;
    std::mutex mutex_;
    std::vector<Block> idle_; ///< The oldest first.
    size_t idleBytes_ = 0;
    size_t allocatedBytes_ = 0;
};

} // namespace brook::runtime
