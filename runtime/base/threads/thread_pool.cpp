// Note: offers
// A caller offers its job to idle workers, each through its mailbox, and starts on the tasks
// itself. When none is left, it withdraws the offers that no worker has accepted. So it waits only
// for tasks that have begun, and never for a worker that is asleep, has no core, or failed to
// start. Any number of callers may do this at once.
#include "base/threads/thread_pool.h"

#include "base/threads/bell.h"
#include "base/threads/start_thread.h"

#include <bit>
#include <chrono>
#include <memory>
#include <span>
#include <vector>

namespace brook::runtime {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// How long an idle worker spins before it sleeps, which trades CPU time for latency. Waking a
/// worker takes tens of microseconds, a small share of any longer pause.
constexpr Clock::duration workerSpin = 1ms;
/// How often a spinning worker yields: well under a time slice. On a shared core, a worker then
/// gives way between jobs, and is seldom preempted in the middle of a task.
constexpr Clock::duration yieldInterval = 100us;
/// How long a caller spins for a worker to finish. A worker that takes longer may be waiting for
/// the very core on which the caller spins.
constexpr Clock::duration callerSpin = 200us;
/// An idle worker ends, or it would keep alive a process whose own threads have all ended.
constexpr int idleSeconds = 2;
constexpr Clock::duration pauseAfterFailedStart = 1s;

/// What a mailbox holds, unless it is a job's address with flags.
enum Mail : uintptr_t { Idle = 0, Absent = 4, Starting = 8 };
constexpr uintptr_t acceptedFlag = 1;
constexpr uintptr_t callerSleepsFlag = 2;

constexpr uint32_t bellBitOfCallers = 1U << 31;

bool isOffer(uintptr_t mail) { return mail > Starting && !(mail & acceptedFlag); }

/// Spins for about a microsecond at most, so that the clock is seldom read.
template <typename Condition> bool comesSoon(const Condition& holds) {
    for (int round = 0; round < 16; ++round) {
        if (holds()) return true;
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        asm volatile("yield");
#endif
    }
    return false;
}

/// Aligned to two cache lines against false sharing, since processors fetch lines in pairs.
class alignas(128) Worker {
public:
    void setUp(int thread, Bell& bell, bool spins) {
        thread_ = thread;
        bell_ = &bell;
        spins_ = spins;
    }

    uint32_t bellBit() const { return 1U << (thread_ % 31); }
    bool isAbsent() const { return mailbox_.load(std::memory_order_relaxed) == Absent; }

    // What follows is for callers.

    bool offer(Job& job) { return replace(Idle, std::bit_cast<uintptr_t>(&job)); }
    /// After an offer: whether this caller must ring for it.
    bool needsWaking() { return isAsleep_ && isAsleep_.exchange(false); }

    /// Gives false if the system refused a thread.
    bool start() {
        if (!replace(Absent, Starting)) return true;
        const std::optional<ThreadStack> stack = startThread(serve, this);
        if (stack) stack_ = *stack;
        mailbox_ = stack ? Idle : Absent;
        return stack.has_value();
    }

    void withdraw(Job& job) { replace(std::bit_cast<uintptr_t>(&job), Idle); }

    /// Must follow `withdraw`.
    void waitUntilDoneWith(Job& job) {
        const uintptr_t accepted = std::bit_cast<uintptr_t>(&job) | acceptedFlag;
        const auto isDone = [&] { return (mailbox_ & ~callerSleepsFlag) != accepted; };
        if (comesSoon(isDone)) return;
        for (const auto end = Clock::now() + callerSpin; spins_ && Clock::now() < end;)
            if (comesSoon(isDone)) return;
        for (;;) {
            const uint32_t rings = bell_->rings();
            replace(accepted, accepted | callerSleepsFlag);
            if (isDone()) return;
            bell_->wait(rings, bellBitOfCallers, idleSeconds);
        }
    }

private:
    bool replace(uintptr_t expected, uintptr_t desired) {
        return mailbox_ == expected && mailbox_.compare_exchange_strong(expected, desired);
    }

    static void* serve(void* erased) {
        Worker& self = *static_cast<Worker*>(erased);
        Clock::time_point lastYield = Clock::now();
        while (self.spinForOffer(lastYield) || self.sleepForOffer()) self.acceptOffer();
        return nullptr;
    }

    bool hasOffer() const { return isOffer(mailbox_); }

    bool spinForOffer(Clock::time_point& lastYield) const {
        if (!spins_) return false;
        const Clock::time_point start = Clock::now();
        for (Clock::time_point now = start; now - start < workerSpin; now = Clock::now()) {
            if (now - lastYield > yieldInterval) {
                sched_yield();
                lastYield = Clock::now();
            }
            if (comesSoon([&] { return hasOffer(); })) return true;
        }
        return false;
    }

    /// Gives false if the thread is to end. Its successor may then be running already.
    bool sleepForOffer() {
        const uint32_t rings = bell_->rings();
        isAsleep_ = true;
        const bool isWanted = hasOffer() || bell_->wait(rings, bellBit(), idleSeconds);
        isAsleep_ = false;
        return isWanted || !replace(Idle, Absent);
    }

    void acceptOffer() {
        const uintptr_t mail = mailbox_;
        if (!isOffer(mail) || !replace(mail, mail | acceptedFlag)) return;
        Job& job = *std::bit_cast<Job*>(mail);
        const auto work = [&] { job.work(thread_, [] {}); };
        if (stack_.hasRoom(job.stackBytes))
            work();
        else
            runOnSpareStack(job.stackBytes, work); // If that fails, others run the tasks.
        if (mailbox_.exchange(Idle) & callerSleepsFlag) bell_->ring(bellBitOfCallers);
    }

    std::atomic<uintptr_t> mailbox_ = Absent;
    std::atomic<bool> isAsleep_ = false;
    bool spins_ = false;
    int thread_ = 0;
    Bell* bell_ = nullptr;
    ThreadStack stack_;
};

class ThreadPool {
public:
    ThreadPool() : workers_(std::min(threadCount() - 1, affordableThreads())) {
        const bool hasCoreForEach = std::ssize(workers_) < CoreSet::ofProcess().count();
        for (int index = 0; index < std::ssize(workers_); ++index)
            workers_[index].setUp(index + 1, bell_, hasCoreForEach);
    }

    int threads() const { return static_cast<int>(workers_.size()) + 1; }

    void run(Job& job, int wanted) {
        Helpers helpers{.missing = wanted};
        recruit(job, helpers);
        // Workers that were busy for another caller may have come free.
        job.work(0, [&] { recruit(job, helpers); });
        const std::span asked = std::span(workers_).first(helpers.end);
        for (Worker& worker : asked) worker.withdraw(job);
        for (Worker& worker : asked) worker.waitUntilDoneWith(job);
    }

private:
    struct Helpers {
        int missing = 0;
        size_t end = 0; ///< No worker from this one on has had an offer.
    };

    void recruit(Job& job, Helpers& helpers) {
        uint32_t sleepers = 0;
        for (size_t index = 0; helpers.missing > 0 && index < workers_.size(); ++index) {
            Worker& worker = workers_[index];
            if (worker.isAbsent() && Clock::now() >= nextStart_.load() && !worker.start())
                nextStart_ = Clock::now() + pauseAfterFailedStart;
            if (!worker.offer(job)) continue;
            if (worker.needsWaking()) sleepers |= worker.bellBit();
            --helpers.missing;
            helpers.end = std::max(helpers.end, index + 1);
        }
        if (sleepers != 0) bell_.ring(sleepers);
    }

    std::vector<Worker> workers_;
    std::atomic<Clock::time_point> nextStart_{};
    Bell bell_;
};

/// It is never destroyed, since kernels may run while the program exits.
std::atomic<ThreadPool*> poolOfProcess = nullptr;

ThreadPool& threadPool() {
    ThreadPool* known = poolOfProcess;
    if (known) return *known;
    auto fresh = std::make_unique<ThreadPool>();
    return poolOfProcess.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

} // namespace

void runTasks(int64_t taskCount, size_t stackBytes, TaskBody body) {
    ThreadPool& pool = threadPool();
    const auto threads = static_cast<int>(std::min<int64_t>(taskCount, pool.threads()));
    withStack(stackBytes, [&] {
        Job job(taskCount, threads, stackBytes, body);
        pool.run(job, threads - 1);
    });
}

void forgetWorkers() { poolOfProcess = nullptr; }

} // namespace brook::runtime
