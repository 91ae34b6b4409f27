// Gives a kernel the stack that it needs, whatever the thread that runs it was given.
#pragma once

#include "base/threads/function_ref.h"

#include <cstddef>
#include <cstdint>
#include <pthread.h>

namespace brook::runtime {

/// The addresses of a thread's stack. It is empty if the system does not tell them.
class ThreadStack {
public:
    ThreadStack() = default;
    explicit ThreadStack(pthread_t thread);
    static const ThreadStack& ofCaller();

    /// Only the stack's own thread may call this. On a coroutine's stack, it returns false.
    bool hasRoom(size_t bytes) const {
        const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
        return here < high_ && here >= low_ + bytes;
    }

private:
    uintptr_t low_ = 0;
    uintptr_t high_ = 0;
};

/// Runs `work`, which must not throw, on a spare stack of at least this size. Gives false, having
/// run nothing, if there is no memory for one.
bool runOnSpareStack(size_t bytes, FunctionRef<> work);

[[noreturn]] void refuseStack(size_t bytes);

/// Runs `work`, which must not throw, on the calling thread with this much stack. Throws
/// OutOfMemory before it begins.
template <typename Work> void withStack(size_t bytes, const Work& work) {
    if (bytes == 0 || ThreadStack::ofCaller().hasRoom(bytes))
        work();
    else if (!runOnSpareStack(bytes, work))
        refuseStack(bytes);
}

} // namespace brook::runtime
