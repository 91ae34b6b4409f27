// Lets threads sleep until another rings for them. One system call wakes any set of them, which
// a condition variable cannot do, and there is no lock for a sleeper or a fork to hold on to.
#pragma once

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <ctime>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace brook::runtime {

class Bell {
public:
    /// Counts the rings. A thread reads it before it last checks its condition and passes it to
    /// `wait`, so that it misses no ring in between.
    uint32_t rings() const { return rings_; }

    /// Sleeps until a ring for one of these bits, unless there has been any since `ringsSeen`.
    /// Returns false on a timeout.
    bool wait(uint32_t ringsSeen, uint32_t bits, int seconds) {
        timespec deadline{};
        clock_gettime(CLOCK_MONOTONIC, &deadline);
        deadline.tv_sec += seconds;
        return syscall(SYS_futex, &rings_, FUTEX_WAIT_BITSET_PRIVATE, ringsSeen, &deadline, nullptr,
                       bits) == 0 ||
               errno != ETIMEDOUT;
    }

    void ring(uint32_t bits) {
        ++rings_;
        syscall(SYS_futex, &rings_, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, nullptr, nullptr, bits);
    }

private:
    std::atomic<uint32_t> rings_ = 0;
};

} // namespace brook::runtime
