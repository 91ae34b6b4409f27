// Note: fork
// A child has only the thread that forked, so a lock that another thread held would stay locked,
// and its data half changed. Rather than mend each lock, `fork` waits until no other thread is
// inside Brook, and keeps them out meanwhile. The child then has sound streams and queues.
//
// Drivers do not survive a fork, so the child never calls one that the parent had started.
#pragma once

#include <atomic>
#include <cstdint>

namespace brook::runtime {

/// What this process inherited from its parent.
enum class Inheritance : uint8_t {
    Sound,
    DeadDrivers,
    HalfDoneWork, ///< The fork could not wait for an operation, so nothing can be trusted.
};
inline Inheritance inheritance = Inheritance::Sound;

/// Throws the Failure that says what a child cannot use.
[[noreturn]] void refuseInChild();

inline bool isProcessUnsound() { return inheritance == Inheritance::HalfDoneWork; }
/// Every operation begins with this.
inline void requireSoundProcess() {
    if (isProcessUnsound()) refuseInChild();
}

inline bool areDriversDead() { return inheritance != Inheritance::Sound; }
inline void requireLiveDrivers() {
    if (areDriversDead()) refuseInChild();
}
void noteDriverStarted();

/// A fork in another thread waits while one of these lives. They nest. The first must be made
/// with no lock held.
class ForkGuard {
public:
    ForkGuard() : thread_(ofThread) {
        if (thread_.depth++ == 0) enter(thread_);
    }
    ForkGuard(const ForkGuard&) = delete;
    ~ForkGuard() {
        if (--thread_.depth == 0) --*thread_.counter;
    }

    static bool isHeld() { return ofThread.depth > 0; }

private:
    struct ThreadState {
        int depth;
        std::atomic<int>* counter; ///< Of the threads that are inside.
    };

    static void enter(ThreadState& thread);

    static inline thread_local ThreadState ofThread{};
    ThreadState& thread_;
};

} // namespace brook::runtime
