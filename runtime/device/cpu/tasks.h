// Shares work among the CPU's threads.
#pragma once

#include "base/default_arithmetic.h"
#include "base/threads/stacks.h"
#include "base/threads/thread_pool.h"
#include "codegen/common/arguments.h"

#include <algorithm>

namespace brook::runtime {

/// Roughly the instructions that pay for waking another thread.
constexpr int64_t costOfTask = int64_t{1} << 17;
/// More tasks than threads even out work whose cost varies.
constexpr int64_t tasksPerThread = 32;

struct Items {
    int64_t count = 0;
    int64_t cost = 1;      ///< Of each item, in instructions.
    int64_t grain = 1;     ///< A task should start at a multiple of this item.
    size_t stackBytes = 0; ///< Zero for the runtime's own code.
};

/// How many items make one task. If that is all of them, the caller runs alone.
inline int64_t itemsInTask(bool isThreaded, const Items& items) {
    const int64_t count = items.count;
    if (count <= costOfTask && count * items.cost <= costOfTask) return count;
    const int64_t threads = isThreaded ? threadCount() : 1;
    if (threads == 1) return count;
    const int64_t itemsWorthTask = codegen::divideRoundingUp(costOfTask, items.cost);
    const int64_t step =
        std::max(itemsWorthTask, codegen::divideRoundingUp(count, threads * tasksPerThread));
    if (count < items.grain * threads) return std::min(step, count);
    return std::min(codegen::divideRoundingUp(step, items.grain) * items.grain, count);
}

/// Calls `body(begin, end, thread)` for ranges that together make up the items. It and `thread`
/// are as for `runTasks`.
template <typename Body> void share(bool isThreaded, const Items& items, const Body& body) {
    const int64_t count = items.count;
    const int64_t step = itemsInTask(isThreaded, items);
    if (step == count) return withStack(items.stackBytes, [&] { body(0, count, 0); });
    runTasks(codegen::divideRoundingUp(count, step), items.stackBytes,
             [&body, step, count](int64_t task, int thread) {
                 body(task * step, std::min((task + 1) * step, count), thread);
             });
}

} // namespace brook::runtime
