#include "base/threads/cores.h"

#include "base/failure.h"
#include "support/environment.h"

#include <algorithm>
#include <cstdlib>
#include <dlfcn.h>
#include <unistd.h>

namespace brook::runtime {
namespace {

constexpr int mostThreads = 4096;

template <typename Function> Function* openMpFunction(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

/// If the program's own OpenMP binds its threads, it has pinned the main thread to the first OpenMP
/// place, so that thread's mask lacks the other places' cores.
void addOpenMpPlaces(CoreSet& cores) {
    if (environment(Env::OMP_PROC_BIND).empty() && environment(Env::OMP_PLACES).empty() &&
        environment(Env::GOMP_CPU_AFFINITY).empty())
        return;
    auto* const countPlaces = openMpFunction<int()>("omp_get_num_places");
    auto* const countCores = openMpFunction<int(int)>("omp_get_place_num_procs");
    auto* const listCores = openMpFunction<void(int, int*)>("omp_get_place_proc_ids");
    if (!countPlaces || !countCores || !listCores) return;
    for (int place = 0; place < countPlaces(); ++place) {
        std::vector<int> listed(countCores(place));
        listCores(place, listed.data());
        for (const int core : listed) CPU_SET_S(core, sizeof cores.mask, cores.mask.data());
    }
}

/// Of a list such as "4,2", the first number is for the outermost level.
int countIn(Env variable, int otherwise) {
    const std::string text(environment(variable));
    if (text.empty()) return otherwise;
    char* end = nullptr;
    const long count = std::strtol(text.c_str(), &end, 10);
    while (*end == ' ') ++end;
    if (count > 0 && (*end == '\0' || *end == ',')) return std::min<long>(count, mostThreads);
    warnOnce(concat(nameOf(variable), " is '", text,
                    "', which is no positive number, so it is ignored"));
    return otherwise;
}

} // namespace

CoreSet CoreSet::ofProcess() {
    CoreSet cores;
    sched_getaffinity(getpid(), sizeof cores.mask, cores.mask.data());
    addOpenMpPlaces(cores);
    return cores;
}

int threadCount() {
    static const int count =
        std::min(countIn(Env::OMP_NUM_THREADS, std::max(CoreSet::ofProcess().count(), 1)),
                 countIn(Env::OMP_THREAD_LIMIT, mostThreads));
    return count;
}

} // namespace brook::runtime
