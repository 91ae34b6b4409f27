#include "driver/interrupts.h"

#include <csignal>
#include <semaphore.h>
#include <thread>

namespace brook::driver {
namespace {

// They are never destroyed, since a signal may come while brcc exits.
std::mutex& leftoversMutex = *new std::mutex;
Leftovers& leftovers = *new Leftovers;

// A handler may do almost nothing, so it wakes a thread that does the work.
sem_t hasSignal;
volatile std::sig_atomic_t received = 0;

void noteSignal(int number) {
    received = number;
    sem_post(&hasSignal);
}

void awaitSignal() {
    while (sem_wait(&hasSignal) != 0) {
    }
    const Uninterrupted all;
    if (all->child > 0) kill(all->child, SIGTERM);
    for (const std::filesystem::path& path : all->paths) {
        // The compiler may still be adding files to a folder.
        std::error_code error;
        do std::filesystem::remove_all(path, error);
        while (error == std::errc::directory_not_empty);
    }
    std::signal(received, SIG_DFL);
    std::raise(received);
}

} // namespace

Uninterrupted::Uninterrupted() : lock_(leftoversMutex) {}

Leftovers* Uninterrupted::operator->() const { return &leftovers; }

void cleanUpOnInterrupts() {
    sem_init(&hasSignal, 0, 0);
    std::thread(awaitSignal).detach();
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, SIGXFSZ})
        if (std::signal(number, noteSignal) == SIG_IGN) std::signal(number, SIG_IGN);
}

} // namespace brook::driver
