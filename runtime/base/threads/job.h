// The numbered tasks of one launch, which threads claim one at a time.
#pragma once

#include "base/threads/function_ref.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace brook::runtime {

/// Takes a task's number and its thread's, which is 0 for the caller.
using TaskBody = FunctionRef<int64_t, int>;

class Job {
public:
    Job(int64_t taskCount, int threads, size_t stackBytes, TaskBody body)
        : stackBytes(stackBytes), body_(body), partCount_(std::min(threads, mostParts)) {
        for (int index = 0; index < partCount_; ++index) {
            parts_[index].next = index * taskCount / partCount_;
            parts_[index].end = (index + 1) * taskCount / partCount_;
        }
    }

    /// Runs tasks until all are claimed. A thread starts on a part of its own, which its cache may
    /// hold from the last call, and then helps with the others.
    template <typename Action> void work(int thread, const Action& afterEachTask) noexcept {
        for (int step = 0; step < partCount_; ++step) {
            Part& part = parts_[(thread + step) % partCount_];
            const std::atomic_ref next(part.next);
            while (next.load(std::memory_order_relaxed) < part.end) {
                const int64_t task = next.fetch_add(1, std::memory_order_relaxed);
                if (task >= part.end) break;
                body_(task, thread);
                afterEachTask();
            }
        }
    }

    const size_t stackBytes;

private:
    static constexpr int mostParts = 64;

    struct alignas(64) Part {
        int64_t next;
        int64_t end;
    };

    TaskBody body_;
    int partCount_;
    std::array<Part, mostParts> parts_;
};

} // namespace brook::runtime
