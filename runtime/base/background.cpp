#include "base/background.h"

#include "base/fork.h"
#include "base/threads/cores.h"

#include <algorithm>
#include <future>
#include <unistd.h>
#include <vector>

namespace brook::runtime {
namespace {

struct Task {
    const void* key = nullptr;
    std::future<void> done;

    bool isRunning() const {
        return done.valid() && done.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
    }
};

struct Background {
    std::mutex mutex;
    /// Most of the cores are left to the program.
    std::vector<Task> tasks = std::vector<Task>(std::clamp(CoreSet::ofProcess().count() / 3, 1, 6));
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
            for (Task& each : background().tasks) each = {};
        }
    };
    thread_local const Waiter waiter;
}

[[maybe_unused]] const bool mainThreadWaits = (waitWhenThreadEnds(), true);

} // namespace

void offerToBackground(const void* key, std::function<void()> task) {
    if (isEnding) return;
    waitWhenThreadEnds();
    Background& state = background();
    const std::unique_lock lock(state.mutex, std::try_to_lock);
    const auto isSame = [&](const Task& each) { return each.key == key && each.isRunning(); };
    if (!lock || std::ranges::any_of(state.tasks, isSame)) return;
    const auto free = std::ranges::find_if_not(state.tasks, &Task::isRunning);
    if (free == state.tasks.end()) return;
    state.process = getpid();
    free->key = key;
    try {
        free->done = std::async(std::launch::async, [task = std::move(task)] {
            const ForkGuard guard;
            task();
        });
    } catch (const std::system_error&) { // NOLINT(*-empty-catch): a later offer may get a thread
    }
}

} // namespace brook::runtime
