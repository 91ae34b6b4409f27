#include "graph/background.h"

#include "base/fork.h"

#include <future>
#include <unistd.h>

namespace brook::runtime::graph {
namespace {

struct Background {
    std::mutex mutex;
    std::future<void> task;
    std::atomic<pid_t> process = 0; ///< A child that was forked has no such thread.
};

Background& background() {
    static Background& only = *new Background;
    return only;
}

thread_local bool isEnding = false;

// A compiler registers its own exit handlers as it goes, so those would run before any of ours.
// Only the destructors of the exiting thread's objects come earlier.
void waitWhenThreadEnds() {
    struct Waiter {
        ~Waiter() {
            isEnding = true;
            if (background().process != getpid()) return;
            const std::lock_guard lock(background().mutex);
            background().task = {};
        }
    };
    thread_local const Waiter waiter;
}

[[maybe_unused]] const bool mainThreadWaits = (waitWhenThreadEnds(), true);

} // namespace

void startInBackground(std::function<void()> task) {
    if (isEnding) return;
    waitWhenThreadEnds();
    Background& state = background();
    const std::unique_lock lock(state.mutex, std::try_to_lock);
    if (!lock || (state.task.valid() &&
                  state.task.wait_for(std::chrono::seconds(0)) != std::future_status::ready))
        return;
    state.process = getpid();
    state.task = std::async(std::launch::async, [task = std::move(task)] {
        const ForkGuard guard;
        task();
    });
}

} // namespace brook::runtime::graph
