#include "memory_pool.h"

#include <algorithm>
#include <bit>

namespace brook::runtime {
namespace {

constexpr size_t mostIdleBlocks = 256;

} // namespace

size_t Allocator::blockSizeFor(size_t bytes) const {
    const size_t unit = std::clamp<size_t>(std::bit_floor(bytes) / 16, 64, size_t{2} << 20);
    return std::max((bytes + unit - 1) / unit, size_t{1}) * unit;
}

Buffer& Buffer::operator=(Buffer&& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(memory_, other.memory_);
    std::swap(bytes_, other.bytes_);
    std::swap(isReusable_, other.isReusable_);
    return *this;
}

Buffer::~Buffer() {
    if (pool_) pool_->giveBack({memory_, bytes_}, isReusable_);
}

MemoryPool::MemoryPool(Allocator& allocator, size_t mostIdleBytes)
    : allocator_(allocator), mostIdleBytes_(mostIdleBytes) {
    idle_.reserve(mostIdleBlocks + 1);
}

Buffer MemoryPool::take(size_t bytes) {
    bytes = allocator_.blockSizeFor(bytes);
    std::unique_lock lock(mutex_);
    const auto newest = std::find_if(idle_.rbegin(), idle_.rend(),
                                     [&](const Block& block) { return block.bytes == bytes; });
    if (newest != idle_.rend() && !takesForGood) {
        Memory memory = newest->memory;
        idle_.erase(std::next(newest).base());
        idleBytes_ -= bytes;
        return {*this, memory, bytes};
    }
    lock.unlock();
    return withRoom([&] {
        charge(bytes);
        try {
            return Buffer(*this, allocator_.allocate(bytes), bytes);
        } catch (const std::exception&) {
            lock.lock();
            allocatedBytes_ -= bytes;
            lock.unlock();
            throw;
        }
    });
}

void MemoryPool::charge(size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (bytes > mostBytes_ - allocatedBytes_)
        throw OutOfMemory(concat("BRT_MEMORY_LIMIT allows ", mostBytes_, " bytes"));
    allocatedBytes_ += bytes;
}

size_t MemoryPool::bytesInUse() {
    const std::lock_guard lock(mutex_);
    return allocatedBytes_ - idleBytes_;
}

void MemoryPool::releaseIdle() {
    std::unique_lock lock(mutex_);
    while (!idle_.empty()) releaseOldest(lock);
}

void MemoryPool::giveBack(Block block, bool isReusable) noexcept {
    if (takesForGood) return;
    std::unique_lock lock(mutex_);
    idle_.insert(isReusable ? idle_.end() : idle_.begin(), block);
    idleBytes_ += block.bytes;
    if (!isReusable) releaseOldest(lock);
    while (idleBytes_ > mostIdleBytes_ || idle_.size() > mostIdleBlocks) releaseOldest(lock);
}

void MemoryPool::releaseOldest(std::unique_lock<std::mutex>& lock) noexcept {
    const Block oldest = idle_.front();
    idleBytes_ -= oldest.bytes;
    allocatedBytes_ -= oldest.bytes;
    idle_.erase(idle_.begin());
    lock.unlock(); // A driver waits for its kernels before it frees memory.
    allocator_.release(oldest.memory, oldest.bytes);
    lock.lock();
}

} // namespace brook::runtime
