#include "driver/interrupts.h"

#include <thread>

namespace brook::driver {
namespace {

// They are never destroyed, since a signal may come while brcc exits.
std::mutex& leftoversMutex = *new std::mutex;
Leftovers& leftovers = *new Leftovers;

sigset_t originalMask;

// A handler would not do, since NVRTC puts its own in place while it compiles.
void awaitSignal(sigset_t signals) {
    int received = 0;
    sigwait(&signals, &received);
    const Uninterrupted all;
    if (all->child > 0) kill(all->child, SIGTERM);
    for (const std::filesystem::path& path : all->paths) {
        // The compiler may still be adding files to a folder.
        std::error_code error;
        do std::filesystem::remove_all(path, error);
        while (error == std::errc::directory_not_empty);
    }
    std::signal(received, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    std::raise(received);
}

} // namespace

Uninterrupted::Uninterrupted() : lock_(leftoversMutex) {}

Leftovers* Uninterrupted::operator->() const { return &leftovers; }

void cleanUpOnInterrupts() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ}) {
        struct sigaction action{};
        sigaction(number, nullptr, &action);
        if (action.sa_handler != SIG_IGN) sigaddset(&signals, number);
    }
    pthread_sigmask(SIG_BLOCK, &signals, &originalMask);
    std::thread(awaitSignal, signals).detach();
}

const sigset_t& originalSignalMask() { return originalMask; }

} // namespace brook::driver
