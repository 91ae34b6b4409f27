#include "slabs/serve/supervisor.h"

#include "base/threads/cores.h"
#include "slabs/serve/ranks.h"

#include <csignal>
#include <cstdio>
#include <cstring>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace brook::runtime::slabs {
namespace {

// As a shell has them.
constexpr int cannotRun = 127;
constexpr int firstOfSignals = 128;

volatile std::sig_atomic_t child = 0;
volatile std::sig_atomic_t wasToldToEnd = 0;

void passOn(int signal) {
    wasToldToEnd = 1;
    if (child > 0) kill(child, signal);
}

int runCommand(char** command) {
    execvp(command[0], command);
    std::fprintf(stderr, "brrun: error: cannot run '%s': %s\n", command[0], std::strerror(errno));
    return cannotRun;
}

/// Ranks that the launcher has not bound to cores of their own would each take them all.
void shareCores(const Launcher& launcher) {
    CoreSet ofNode;
    sched_getaffinity(getppid(), sizeof ofNode.mask, ofNode.mask.data());
    const int own = CoreSet::ofProcess().count();
    const int due = std::max(std::max(ofNode.count(), own) / launcher.localCount, 1);
    if (due < own) setenv(nameOf(Env::OMP_NUM_THREADS), concat(due).c_str(), /*replace=*/0);
}

int serveAlone(const Launcher& launcher) {
    // Rank 0 reports for the job.
    for (const Env each : {Env::BRT_PROFILE, Env::BRT_TRACE}) unsetenv(nameOf(each));
    serve(launcher);
    return EXIT_SUCCESS;
}

int statusOfChild(const Launcher& launcher) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot wait");
    if (WIFEXITED(status)) return WEXITSTATUS(status);
    // The launcher ends the other ranks when one has failed, and those need no message.
    if (!wasToldToEnd)
        std::fprintf(stderr, "brook: error: %s was ended by signal %d (%s)\n",
                     describeRank(launcher.rank).c_str(), WTERMSIG(status),
                     strsignal(WTERMSIG(status)));
    return firstOfSignals + WTERMSIG(status);
}

int supervise(const Launcher& launcher, char** command) {
    shareCores(launcher);
    if (launcher.rank == 0) leaveTicket();
    for (const int signal : {SIGHUP, SIGINT, SIGTERM}) std::signal(signal, passOn);
    const pid_t made = fork();
    if (made < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (made == 0) {
        for (const int signal : {SIGHUP, SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        return launcher.rank == 0 ? runCommand(command) : serveAlone(launcher);
    }
    child = made;
    const int status = statusOfChild(launcher);
    child = 0;
    // srun gives a job the highest status of its ranks, which is to be the program's.
    if (launcher.rank != 0) return wasToldToEnd ? std::min(status, EXIT_FAILURE) : status;
    for (const int signal : {SIGHUP, SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
    if (!wasToldToEnd) Ranks::join();
    return status;
}

} // namespace
} // namespace brook::runtime::slabs

int brook::detail::superviseRank(char** command) {
    using namespace runtime::slabs;
    const std::optional<Launcher> launcher = Launcher::ofProcess();
    if (!launcher || launcher->rankCount == 1) return runCommand(command);
    try {
        return supervise(*launcher, command);
    } catch (const std::exception& cause) {
        std::fprintf(stderr, "brook: error: %s: %s\n", describeRank(launcher->rank).c_str(),
                     cause.what());
        return EXIT_FAILURE;
    }
}
