// Shares work among the CPU's threads.
#pragma once

#include "mapping/arguments.h"

#include <algorithm>
#include <cfenv>
#include <omp.h>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace brook::runtime {

/// Roughly the instructions that pay for waking another thread.
constexpr int64_t costOfTask = int64_t{1} << 17;
/// More tasks than threads even out work whose cost varies.
constexpr int64_t tasksPerThread = 32;

/// IEEE's defaults, whatever a library built with -ffast-math has done to the thread.
class DefaultArithmetic {
public:
    DefaultArithmetic(const DefaultArithmetic&) = delete;
    DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
#if defined(__x86_64__)
    DefaultArithmetic() { _mm_setcsr(_MM_MASK_MASK); }
    ~DefaultArithmetic() { _mm_setcsr(saved_); }

private:
    unsigned saved_ = _mm_getcsr();
#else
    DefaultArithmetic() {
        std::fegetenv(&saved_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~DefaultArithmetic() { std::fesetenv(&saved_); }

private:
    std::fenv_t saved_;
#endif
};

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
#pragma omp parallel for schedule(dynamic)
    for (int64_t begin = 0; begin < count; begin += step)
        body(begin, std::min(begin + step, count));
}

} // namespace brook::runtime
