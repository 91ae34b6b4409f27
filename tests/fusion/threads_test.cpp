#include "api/stream_handle.h"
#include "fixture.h"

#include <bit>
#include <csignal>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

namespace {

/// Stops whichever kernel first reads the middle of a stream on the CPU, until it is opened.
class Gate {
public:
    explicit Gate(const brook::stream& stream) {
        const brook::runtime::View& view = brook::runtime::usableView(stream);
        const uintptr_t middle = std::bit_cast<uintptr_t>(view.memoryToRead()) + view.bytes() / 2;
        page_ = std::bit_cast<void*>(middle - middle % getpagesize());
        isReached_ = isOpen_ = false;
        earlier_ = std::signal(SIGSEGV, stop);
        mprotect(page_, 1, PROT_NONE);
    }
    Gate(const Gate&) = delete;
    ~Gate() { std::signal(SIGSEGV, earlier_); }

    static void awaitKernel() {
        while (!isReached_) usleep(1000);
    }
    /// Gives whether the kernel was still waiting. It gives up, so that a failing test ends.
    static bool open() { return !isOpen_.exchange(true); }

private:
    // NOLINTNEXTLINE(bugprone-signal-handler): it interrupts only a kernel
    static void stop(int /*signal*/) {
        isReached_ = true;
        for (int waited = 0; waited < 30'000 && !isOpen_; ++waited) usleep(1000);
        isOpen_ = true;
        mprotect(page_, 1, PROT_READ | PROT_WRITE);
    }

    static inline void* page_ = nullptr;
    static inline std::atomic<bool> isReached_;
    static inline std::atomic<bool> isOpen_;
    void (*earlier_)(int);
};

TEST_F(Fusion, OtherThreadsGoOnWhileAGroupRuns) {
    if (compiles()) GTEST_SKIP() << "this device runs its work in one queue";
    constexpr int count = 1 << 20;
    const FloatStream large = streamOf(brook::Shape(count), Floats(count, 1));
    const FloatStream doubled{count};
    const FloatStream result{count};
    scale(2, large, doubled);
    scale(3, doubled, result);
    const FloatStream small = streamOf(brook::Shape(4), {1, 2, 3, 4});
    const FloatStream pending{4};
    scale(2, small, pending);

    const Gate gate(large);
    const std::jthread runner([&] { EXPECT_EQ(contentsOf(result), Floats(count, 6)); });
    Gate::awaitKernel();
    EXPECT_EQ(contentsOf(small), Floats({1, 2, 3, 4}));
    scale(5, pending, small);
    EXPECT_EQ(contentsOf(small), Floats({10, 20, 30, 40}));
    EXPECT_TRUE(Gate::open());
}

TEST_F(Fusion, ThreadsReadOnePendingStream) {
    constexpr int count = 5000;
    for (int round = 1; round <= 20; ++round) {
        const FloatStream shared{count};
        scale(round, streamOf(brook::Shape(count), Floats(count, 1)), shared);
        std::vector<std::jthread> readers;
        for (int factor = 1; factor <= 4; ++factor)
            readers.emplace_back([&, factor] {
                const FloatStream own{count};
                scale(factor, shared, own);
                EXPECT_EQ(contentsOf(own), Floats(count, factor * round));
                float total = 0;
                sum(shared, total);
                EXPECT_EQ(total, count * round);
            });
    }
}

TEST_F(Fusion, ThreadsWriteDomainsOfAStreamThatANodeReads) {
    constexpr int part = 1000;
    constexpr int threads = 4;
    const FloatStream whole{part * threads};
    for (int round = 1; round <= 20; ++round) {
        const FloatStream before{part * threads};
        scale(1, whole, before);
        std::vector<std::jthread> writers;
        for (int index = 0; index < threads; ++index)
            writers.emplace_back([&, index] {
                accumulate(streamOf(brook::Shape(part), Floats(part, 1)),
                           whole.domain(index * part, (index + 1) * part));
            });
        writers.clear();
        EXPECT_EQ(contentsOf(before), Floats(whole.size(), round - 1));
        EXPECT_EQ(contentsOf(whole), Floats(whole.size(), round));
    }
}

} // namespace
