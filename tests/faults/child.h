// Each run on the drivers' doubles is a child process, which starts with a fresh runtime.
#pragma once

#include "double.h"

#include "../runtime/streams.h"

#include <dlfcn.h>
#include <functional>
#include <malloc.h>
#include <sys/wait.h>

constexpr int hadNoFault = 2;

/// Gives its exit status: 1 if an expectation failed.
inline int inChild(const char* backEnd, const std::function<void()>& body) {
    std::fflush(nullptr);
    if (fork() == 0) {
        Dl_info library{};
        dladdr(dlsym(RTLD_DEFAULT, "cuInit"), &library);
        setenv("OCL_ICD_VENDORS", library.dli_fname, 1);
        setenv("BRT_RUNTIME", backEnd, 1);
        setenv("BRT_CACHE_DIR", "", 1);
        setenv("BRT_NVRTC", "none", 1);
        // Fresh pages for each large block would take most of the time.
        mallopt(M_MMAP_THRESHOLD, 32 << 20);
        mallopt(M_TRIM_THRESHOLD, 1 << 30);
        body();
        std::fflush(nullptr);
        _exit(testing::Test::HasFailure() ? 1 : driverDouble().failedFunction ? 0 : hadNoFault);
    }
    int status = 0;
    wait(&status);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
