#include "base/observe/recorder.h"

#include "base/observe/profile_table.h"
#include "base/observe/trace_file.h"
#include "base/options.h"

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <unistd.h>

namespace brook::runtime::observe {
namespace {

/// Zero until something is recorded. A child process reports nothing.
std::atomic<pid_t> recordingProcess = 0;

struct Recorder {
    std::mutex mutex;
    std::map<Label, Site> sites;
    std::optional<TraceFile> trace;
    int trackCount = 0;

    Recorder() {
        if (watchOptions().tracePath) trace.emplace(watchOptions().tracePath);
        recordingProcess = getpid();
    }
};

Recorder& recorder() {
    static Recorder& only = *new Recorder;
    return only;
}

// This runs after the destructors of the program's globals, which may still call kernels.
__attribute__((destructor)) void report() {
    if (recordingProcess != getpid()) return;
    if (const std::lock_guard lock(recorder().mutex); recorder().trace) recorder().trace->close();
    if (!watchOptions().profiles) return;
    std::fflush(stdout);
    std::fputs(profileSoFar().c_str(), stderr);
}

} // namespace

std::string profileSoFar() {
    const std::lock_guard lock(recorder().mutex);
    std::vector<const Site*> sites;
    for (const auto& [label, site] : recorder().sites) sites.push_back(&site);
    return profileTable(std::move(sites));
}

Site& siteOf(Label label) {
    const std::lock_guard lock(recorder().mutex);
    const auto [entry, isNew] = recorder().sites.try_emplace(std::move(label));
    if (isNew) entry->second.label = &entry->first;
    return entry->second;
}

int newTrack(const std::string& name) {
    const std::lock_guard lock(recorder().mutex);
    const int track = ++recorder().trackCount;
    if (recorder().trace) recorder().trace->nameTrack(track, name);
    return track;
}

void record(const Event& event) {
    const std::lock_guard lock(recorder().mutex);
    event.site->calls += event.startsCall;
    event.site->nanoseconds += event.end - event.start;
    event.site->bytes += event.bytes;
    if (recorder().trace) recorder().trace->add(event);
}

} // namespace brook::runtime::observe
