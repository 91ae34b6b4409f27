// Puts a thread's work into a CUDA stream that another program is capturing as a graph.
//
// Brook's own queue is the default stream, which cannot take part in a capture. So while a Capture
// lives, the device sends the thread's launches, fills and copies to the captured stream, and
// refuses whatever involves the host. The work must be on that program's memory or on scratch
// memory, and none of it may be held back.
#pragma once

#include "device/cuda/driver.h"

#include <string_view>

namespace brook::runtime::cuda {

/// The device's context must be current for `isCapturing`, the constructor and `copy`.
class Capture {
public:
    static bool isCapturing(Queue queue);
    static const Capture* ofThread() { return current; }
    /// During a capture, throws a Failure that says that a call which does `what` cannot be in one.
    static void refuse(std::string_view what);

    explicit Capture(Queue queue);
    Capture(const Capture&) = delete;
    ~Capture();

    Queue queue() const { return queue_; }
    void zero(Address address, size_t bytes) const;
    void copy(const Copy2d& rows) const;

private:
    static inline thread_local const Capture* current = nullptr;

    Queue queue_;
    Context context_ = nullptr;
    int threadsMode_;
};

} // namespace brook::runtime::cuda
