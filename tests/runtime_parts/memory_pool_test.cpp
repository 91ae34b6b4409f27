#include "device/memory_pool.h"

#include "base/failure.h"

#include <gtest/gtest.h>

#include <array>

namespace brook::runtime {
namespace {

struct SmallDevice final : Allocator {
    static constexpr size_t capacity = 4096;
    size_t used = 0;
    int allocations = 0;

    Memory allocate(size_t bytes) override {
        if (used + bytes > capacity) throw OutOfMemory("full");
        used += bytes;
        return &handles.at(allocations++);
    }
    void release(Memory /*memory*/, size_t bytes) noexcept override { used -= bytes; }

private:
    std::array<char, 8> handles{};
};

TEST(MemoryPool, ReusesWhatWasFreed) {
    SmallDevice device;
    MemoryPool pool(device, SmallDevice::capacity);
    Memory first = pool.take(1000).memory();
    const Buffer second = pool.take(1010);
    EXPECT_EQ(second.memory(), first);
    EXPECT_NE(pool.take(1000).memory(), first);
    EXPECT_EQ(device.allocations, 2);
}

TEST(MemoryPool, GivesIdleMemoryBackBeforeItFails) {
    SmallDevice device;
    MemoryPool pool(device, SmallDevice::capacity);
    pool.take(2048);
    const Buffer large = pool.take(3072);
    EXPECT_EQ(device.used, 3072);
    EXPECT_THROW(pool.take(2048), OutOfMemory);
}

TEST(MemoryPool, KeepsOnlySoMuchIdle) {
    SmallDevice device;
    MemoryPool pool(device, 1024);
    pool.take(1024);
    pool.take(512);
    EXPECT_EQ(device.used, 512);
}

} // namespace
} // namespace brook::runtime
