#include "uncollected.h"

#include "keep_loaded.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <unistd.h>

namespace brook::runtime::uncollected {
namespace {

constexpr size_t mostMergedIds = 64;

std::atomic<FailureId> nextId = noShapeFailure + 1;

struct Record {
    std::string unprinted;
    std::set<uint64_t> threads;
};

struct Ledger {
    const pid_t process = getpid();
    const FailureId firstId = nextId;
    std::mutex mutex;
    std::map<FailureId, Record> records;
};

std::atomic<Ledger*> latestLedger = nullptr;

// A forked child starts its own. Its parent's may be locked by a thread that the child lacks.
Ledger& ledger() {
    Ledger* known = latestLedger;
    if (known && known->process == getpid()) return *known;
    auto fresh = std::make_unique<Ledger>();
    return latestLedger.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

/// Unlike a std::thread::id, it is not given again to a later thread.
uint64_t numberOfThread() {
    static std::atomic<uint64_t> count = 0;
    thread_local const uint64_t number = ++count;
    return number;
}

/// Gives whether any failure is left.
bool printThoseLeft() {
    if (!latestLedger) return false;
    Ledger& all = ledger();
    const std::lock_guard lock(all.mutex);
    for (const auto& [id, record] : all.records)
        if (!record.unprinted.empty())
            std::fprintf(stderr, "brook: error: %s\n", record.unprinted.c_str());
    return !all.records.empty();
}

// Note: changing the exit status
//
// Only an on_exit handler learns the status. It must run after the program's atexit handlers and
// destructors, which may still fail or collect, whether libbrook was linked or opened later. glibc
// runs the ELF destructors of all libraries from its last handler, and then any handler that was
// registered meanwhile; so ours is registered from an ELF destructor. glibc also lets a handler
// call exit, which runs the remaining handlers, flushes stdio, and ends with the new status.
void failIfAnyIsLeft(int status, void* /*argument*/) {
    constexpr int bitsThatTheParentSees = 0xff;
    if (printThoseLeft() && (status & bitsThatTheParentSees) == 0) std::exit(EXIT_FAILURE);
}

__attribute__((destructor)) void checkAfterAllDestructors() { on_exit(failIfAnyIsLeft, nullptr); }

// In a module that links libbrook statically, dlclose would leave that handler without its code.
__attribute__((constructor)) void stayUntilExit() { keepLoaded(&latestLedger); }

} // namespace

FailureId newId() {
    ledger(); // Its first id must not be later than this one.
    return nextId++;
}

void add(FailureId id, const std::string& unprinted) {
    Ledger& all = ledger();
    const std::lock_guard lock(all.mutex);
    all.records[id].unprinted = unprinted;
}

bool isOwn(FailureId id) { return id >= ledger().firstId; }

void showToThread(const FailureIds& ids) {
    Ledger& all = ledger();
    const std::lock_guard lock(all.mutex);
    for (const FailureId id : ids)
        if (const auto found = all.records.find(id); found != all.records.end())
            found->second.threads.insert(numberOfThread());
}

void collect(const FailureIds& ids) {
    if (ids.empty()) return;
    Ledger& all = ledger();
    const std::lock_guard lock(all.mutex);
    for (const FailureId id : ids) all.records.erase(id);
}

void collectThoseOfThread() {
    Ledger& all = ledger();
    const std::lock_guard lock(all.mutex);
    std::erase_if(all.records, [](const auto& entry) {
        return entry.second.threads.contains(numberOfThread());
    });
}

void merge(FailureIds& ids, const FailureIds& more) {
    FailureIds both;
    std::ranges::set_union(ids, more, std::back_inserter(both));
    const auto firstKept = both.end() - std::min(both.size(), mostMergedIds);
    collect({both.begin(), firstKept});
    ids.assign(firstKept, both.end());
}

} // namespace brook::runtime::uncollected
