#include "base/threads/start_thread.h"

#include "base/keep_loaded.h"
#include "base/threads/cores.h"

#include <algorithm>
#include <climits>
#include <csignal>
#include <sys/resource.h>

namespace brook::runtime {
namespace {

/// Linux's usual default. It is fixed here, so that `ulimit -s` does not change it.
constexpr size_t threadStackBytes = size_t{8} << 20;

/// Signals for the process go to the program's own threads. Faults and profilers must still work.
sigset_t signalsToBlock() {
    sigset_t signals;
    sigfillset(&signals);
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF})
        sigdelset(&signals, signal);
    return signals;
}

} // namespace

std::optional<ThreadStack> startThread(void* (*function)(void*), void* argument) {
    keepLoaded(reinterpret_cast<const void*>(function));
    const CoreSet cores = CoreSet::ofProcess();

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, threadStackBytes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    const sigset_t blocked = signalsToBlock();
    sigset_t earlier;
    pthread_sigmask(SIG_SETMASK, &blocked, &earlier);
    pthread_t thread{};
    const int status = pthread_create(&thread, &attributes, function, argument);
    pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
    pthread_attr_destroy(&attributes);
    if (status != 0) return std::nullopt;

    pthread_setaffinity_np(thread, sizeof cores.mask, cores.mask.data());
    pthread_setname_np(thread, "brook worker");
    return ThreadStack(thread);
}

int affordableThreads() {
    constexpr rlim_t shareOfLimit = 8;
    rlim_t count = INT_MAX;
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA})
        if (rlimit limit{}; getrlimit(resource, &limit) == 0)
            count = std::min(count, limit.rlim_cur / shareOfLimit / threadStackBytes);
    return static_cast<int>(count);
}

} // namespace brook::runtime
