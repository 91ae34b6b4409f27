// Work that is done on first use, and tried again on the next if it throws.
#pragma once

#include <atomic>
#include <mutex>

namespace brook::runtime {

/// std::call_once hangs after an exception where pthread_once does not unwind, as under TSan.
class Once {
public:
    template <class Work> void run(const Work& work) {
        if (isDone_.load(std::memory_order_acquire)) return;
        const std::lock_guard lock(mutex_);
        if (isDone_.load(std::memory_order_relaxed)) return;
        work();
        isDone_.store(true, std::memory_order_release);
    }

private:
    std::atomic<bool> isDone_ = false;
    std::mutex mutex_;
};

} // namespace brook::runtime
