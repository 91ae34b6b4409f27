// What a device's queue keeps in each stream.
#pragma once

#include <atomic>

namespace brook::runtime::fusion {

struct QueuedCall;

struct StreamState {
    /// The parameters of queued calls that read the present values.
    std::atomic<int> readers = 0;

    // Of queued values, under the queue's lock.
    QueuedCall* producer = nullptr;
    int parameter = 0;
    /// It lent its memory to a pass that was interrupted.
    bool isOverwritten = false;

    /// How many passes have wanted the present values, up to two. It only guides guesses.
    int uses() const { return uses_; }
    void noteUse() {
        if (uses_ < 2) uses_.store(uses_ + 1, std::memory_order_relaxed);
    }
    void forgetUses() { uses_.store(0, std::memory_order_relaxed); }

private:
    std::atomic<int> uses_ = 0;
};

} // namespace brook::runtime::fusion
