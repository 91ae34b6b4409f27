#include "fresh_process.h"
#include "streams.h"

#include "kernels.h"

#include <cstdlib>
#include <cstring>

namespace {
thread_local long allocations = 0;
}

// These replace the library's own, in libbrook too.
[[gnu::noinline, gnu::visibility("default")]] void* operator new(size_t bytes) {
    ++allocations;
    if (void* memory = std::malloc(bytes)) return memory;
    throw std::bad_alloc();
}
[[gnu::noinline, gnu::visibility("default")]] void* operator new(size_t bytes,
                                                                 std::align_val_t alignment) {
    ++allocations;
    void* memory = nullptr;
    if (posix_memalign(&memory, std::max(static_cast<size_t>(alignment), sizeof memory), bytes) ==
        0)
        return memory;
    throw std::bad_alloc();
}
[[gnu::noinline, gnu::visibility("default")]] void*
operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    ++allocations;
    return std::malloc(bytes);
}
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
    std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, size_t /*bytes*/,
                                       std::align_val_t /*alignment*/) noexcept {
    std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*bytes*/) noexcept {
    std::free(memory);
}

namespace {

// On CUDA, these come to go as a graph.
TEST(Launches, ThatRepeatAllRunInOrder) {
    const brook::Stream<float> even{4};
    const brook::Stream<float> odd{4};
    const brook::stream low = even.domain(brook::Shape(0), brook::Shape(3));
    for (int round = 1; round <= 3; ++round) {
        for (int step = 0; step < 1001; ++step) {
            increment(low, odd.domain(brook::Shape(0), brook::Shape(3)));
            increment(odd.domain(brook::Shape(0), brook::Shape(3)), low);
        }
        const auto steps = static_cast<float>(2002 * round);
        EXPECT_EQ(contentsOf(even), (Floats{steps, steps, steps, 0}));
    }
}

void expectNoAllocations() {
    const long atStart = allocations;
    const brook::Stream<float> values{300, 300};
    const brook::Stream<float> totals{300, 1};
    ASSERT_GT(allocations, atStart);

    // On a GPU, the first several dozen calls are held in case they can fuse, which allocates.
    long before = 0;
    for (int round = 0; round < 200; ++round) {
        if (round == 150) before = allocations;
        increment(values, values);
        sum(values, totals);
        totals.finish();
    }
    EXPECT_EQ(allocations, before);
    EXPECT_EQ(contentsOf(totals), Floats(300, 300 * 200));
}

// Tuning allocates until it has settled, which takes no fixed number of calls.
TEST(Launches, AllocateNothingOnceTheyHaveRun) {
    if (std::string(brook::deviceName()).starts_with("opencl"))
        GTEST_SKIP() << "an OpenCL driver's own allocations would be counted";
    if (const char* fusion = std::getenv("BRT_FUSION"); fusion && std::strstr(fusion, "always"))
        GTEST_SKIP() << "every call would be held, which allocates";
    expectWith("BRT_TUNING", "0", expectNoAllocations, testing::IsEmpty());
}

} // namespace
