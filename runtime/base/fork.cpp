#include "fork.h"

#include "base/threads/thread_pool.h"
#include "failure.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <pthread.h>
#include <thread>

namespace brook::runtime {
namespace {

constexpr std::chrono::microseconds forkPollInterval{50};
/// A driver's own thread may fork, to run a linker, while an operation waits for that thread.
constexpr std::chrono::seconds longestWaitBesideDriver{2};

/// Threads take different ones, so that their calls do not contend for a cache line.
struct alignas(128) InsideCounter {
    std::atomic<int> count = 0;
};
std::array<InsideCounter, 32> insideCounters;
std::atomic<unsigned> countersTaken = 0;

std::atomic<int> forksUnderWay = 0;
std::atomic<bool> hasStartedDriver = false;
thread_local bool isForking = false;
thread_local bool isForkSound = true;

bool waitForOtherThreads() {
    // The caller is a driver or a signal handler, in the middle of an operation.
    if (ForkGuard::isHeld() || isProcessUnsound()) return false;
    const auto deadline = std::chrono::steady_clock::now() + longestWaitBesideDriver;
    for (const InsideCounter& inside : insideCounters) {
        while (inside.count > 0) {
            if (hasStartedDriver && std::chrono::steady_clock::now() > deadline) return false;
            std::this_thread::sleep_for(forkPollInterval);
        }
    }
    return true;
}

void beforeFork() {
    ++forksUnderWay;
    isForking = true;
    isForkSound = waitForOtherThreads();
}

void afterForkInParent() {
    isForking = false;
    --forksUnderWay;
}

void afterForkInChild() {
    isForking = false;
    forksUnderWay = 0;
    for (InsideCounter& inside : insideCounters) inside.count = 0;
    forgetWorkers();
    if (hasStartedDriver) inheritance = Inheritance::DeadDrivers;
    if (!isForkSound) inheritance = Inheritance::HalfDoneWork;
}

// Before the program's globals, which in a static link may use Brook first.
__attribute__((constructor(101))) void watchForks() {
    pthread_atfork(beforeFork, afterForkInParent, afterForkInChild);
}

} // namespace

void ForkGuard::enter(ThreadState& thread) {
    if (!thread.counter)
        thread.counter = &insideCounters[countersTaken++ % insideCounters.size()].count;
    // The program's own fork handlers may use Brook, on the thread that forks.
    for (++*thread.counter; forksUnderWay > 0 && !isForking; ++*thread.counter) {
        --*thread.counter;
        while (forksUnderWay > 0) std::this_thread::sleep_for(forkPollInterval);
    }
}

void noteDriverStarted() { hasStartedDriver = true; }

void refuseInChild() {
    throw Failure(isProcessUnsound()
                      ? "this process was forked while a call of Brook's was still running, so it "
                        "cannot use Brook; fork between calls, or exec a new program"
                      : "this process was forked after its parent had started CUDA or OpenCL, "
                        "whose drivers do not work in a child; use the cpu back end here, fork "
                        "earlier, or exec a new program (in Python, the 'spawn' start method)",
                  BR_ERROR_NOT_SUPPORTED);
}

} // namespace brook::runtime
