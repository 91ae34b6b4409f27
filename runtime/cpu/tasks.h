// Shares work among the CPU's threads.
#pragma once

#include "default_arithmetic.h"
#include "mapping/arguments.h"

#include <algorithm>
#include <atomic>
#include <omp.h>

namespace brook::runtime {

/// Roughly the instructions that pay for waking another thread.
constexpr int64_t costOfTask = int64_t{1} << 17;
/// More tasks than threads even out work whose cost varies.
constexpr int64_t tasksPerThread = 32;
constexpr int64_t mostParts = 64;

/// Calls `body` for ranges that together make up `count` items of this cost each.
template <typename Body>
void share(bool isThreaded, int64_t count, int64_t itemCost, int64_t grain, const Body& body) {
    if (count <= costOfTask && count * itemCost <= costOfTask) return body(0, count);
    const int64_t threads = isThreaded ? omp_get_max_threads() : 1;
    const int64_t itemsWorthTask = mapping::divideRoundingUp(costOfTask, itemCost);
    int64_t step =
        std::max(itemsWorthTask, mapping::divideRoundingUp(count, threads * tasksPerThread));
    if (count >= grain * threads) step = mapping::divideRoundingUp(step, grain) * grain;
    if (threads == 1 || count <= step) {
        body(0, count);
        return;
    }
    // Each thread starts on a part of its own, which its cache may hold from the last call, and
    // then helps with the others.
    struct alignas(64) Part {
        std::atomic<int64_t> next;
        int64_t end;
    };
    std::array<Part, mostParts> parts;
    const int64_t tasks = mapping::divideRoundingUp(count, step);
    const int64_t partCount = std::min({threads, tasks, mostParts});
    for (int64_t part = 0; part < partCount; ++part) {
        parts[part].next.store(part * tasks / partCount, std::memory_order_relaxed);
        parts[part].end = (part + 1) * tasks / partCount;
    }
#pragma omp parallel
    {
        // A thread with no part would only take a task from the cache that suits it.
        const int64_t own = omp_get_thread_num();
        for (int64_t turn = 0; own < tasks && turn < partCount; ++turn) {
            Part& part = parts[(own + turn) % partCount];
            while (part.next.load(std::memory_order_relaxed) < part.end) {
                const int64_t task = part.next++;
                if (task < part.end) body(task * step, std::min((task + 1) * step, count));
            }
        }
    }
}

} // namespace brook::runtime
