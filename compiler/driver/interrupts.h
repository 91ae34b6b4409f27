// Cleans up when a signal such as SIGINT ends brcc.
#pragma once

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

void cleanUpOnInterrupts();

} // namespace brook::driver
