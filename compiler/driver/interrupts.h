// Cleans up when a signal such as SIGINT ends brcc.
#pragma once

#include <csignal>
#include <filesystem>
#include <mutex>
#include <set>
#include <sys/types.h>

namespace brook::driver {

struct Leftovers {
    std::set<std::filesystem::path> paths; ///< Files and folders, to be removed.
    pid_t child = 0;                       ///< A process, to be ended.
};

/// While one lives, an interrupt waits. So what it guards happens whole or not at all.
class Uninterrupted {
public:
    Uninterrupted();

    Leftovers* operator->() const;

private:
    std::unique_lock<std::mutex> lock_;
};

/// Call it before any thread starts. It blocks those signals.
void cleanUpOnInterrupts();
/// The signal mask from before that, for the programs that brcc runs.
const sigset_t& originalSignalMask();

} // namespace brook::driver
