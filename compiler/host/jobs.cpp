#include "host/jobs.h"

#include <llvm/Support/Threading.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <pthread.h>

namespace brook::host {
namespace {

/// Calls `work` on up to `count` threads at once, of which the caller is one.
void runOnThreads(size_t count, std::function<void()> work) {
    // LLVM and NVRTC recurse deeply in a long kernel, and a thread's default stack may be 2 MiB.
    constexpr size_t stackBytes = size_t{64} << 20;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stackBytes);
    const auto start = [](void* function) -> void* {
        (*static_cast<std::function<void()>*>(function))();
        return nullptr;
    };
    std::vector<pthread_t> threads;
    threads.reserve(count);
    pthread_t started{};
    // If a thread cannot start, fewer will do.
    while (threads.size() + 1 < count && pthread_create(&started, &attributes, start, &work) == 0)
        threads.push_back(started);
    pthread_attr_destroy(&attributes);
    work();
    for (const pthread_t thread : threads) pthread_join(thread, nullptr);
}

} // namespace

void runJobs(std::span<const Job> jobs) {
    std::vector<size_t> order(jobs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater(), [&](size_t index) { return jobs[index].cost; });
    std::vector<std::exception_ptr> failures(jobs.size());
    std::atomic<size_t> next = 0;
    const auto work = [&] {
        for (size_t place = next++; place < order.size(); place = next++) {
            try {
                jobs[order[place]].run();
            } catch (...) {
                failures[order[place]] = std::current_exception();
            }
        }
    };
    const size_t cores = llvm::hardware_concurrency().compute_thread_count();
    runOnThreads(std::min(cores, jobs.size()), work);
    for (const std::exception_ptr& failure : failures)
        if (failure) std::rethrow_exception(failure);
}

std::vector<Batch> batchesOf(std::span<const size_t> sizes, size_t enough) {
    std::vector<Batch> batches;
    for (size_t index = 0; index < sizes.size(); ++index) {
        if (batches.empty() || batches.back().size >= enough || sizes[index] >= enough)
            batches.push_back({index, index, 0});
        ++batches.back().end;
        batches.back().size += sizes[index];
    }
    return batches;
}

} // namespace brook::host
