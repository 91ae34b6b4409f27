// Finds the fastest candidate for the calls of one kernel that have the same shapes.
//
// Note: tuning
// Every candidate gives the same bits, so each of the program's calls may be run by any of them,
// and nothing is run twice. A site goes through these phases:
//
// 1. Counting. Most calls never come back often enough to go further.
// 2. Watching. It times a call now and then, until the calls have taken long enough to pay for
//    more. Meanwhile it notes which constants never change.
// 3. Racing. Candidates compile in the background. Each in turn races the leader.
// 4. Settled. Only a constant that the leader is specialised for, by changing, starts it again.
//
// Until it is settled, a site waits for the last call that it timed before it times another. That
// keeps a program from queueing all its launches before any has been measured.
#pragma once

#include "kernel/tuning/field.h"
#include "kernel/tuning/race.h"

#include <chrono>

namespace brook::runtime {

/// Runs the call with a candidate, or else as its planner chooses.
using RunWith = std::function<void(const Candidate*)>;

/// A reduction's are those of its inputs.
inline int64_t positionsOf(const KernelSource& kernel, const codegen::LaunchHeader& header) {
    return kernel.traits.isReduction ? header.resultCount * header.length : header.positionCount();
}

class Site {
public:
    Site(const KernelSource& kernel, Device& device, DeviceCode& code, const codegen::Work& work);

    bool hasShapesOf(const codegen::Work& work) const;
    /// Whether nothing is lost by forgetting it.
    bool isCold() const { return phase_ <= Phase::Watching; }

    /// Any number of threads may call it, and none waits for another.
    void run(const codegen::Work& work, const RunWith& runWith);
    /// For tests: specialises the call at once, and runs it with the candidate of this number.
    void runCandidate(size_t number, const codegen::Work& work, const RunWith& runWith);

private:
    using Clock = std::chrono::steady_clock;
    enum class Phase : uint8_t { Counting, Watching, Racing, Settled };

    void step(const codegen::Work& work, const RunWith& runWith);
    const Candidate* leaderFor(const codegen::Work& work) const;
    void forgetChangedConstants(const codegen::Work& work);
    void restart();
    bool collectTiming();
    void explainRace() const;
    void noteSample(double seconds);
    void prepareField();
    void findChallenger(Field& field);

    const KernelSource& kernel_;
    Device& device_;
    DeviceCode& code_;
    const codegen::KnownCall shapes_;
    std::atomic<Phase> phase_ = Phase::Counting;
    std::atomic<const Candidate*> leader_ = nullptr;

    /// The thread that sets this has the rest to itself.
    std::atomic_flag isBusy_;
    codegen::KnownCall steady_;
    Clock::time_point since_ = Clock::now();
    int64_t calls_ = 0;
    int64_t nextSample_ = 0;
    double secondsEach_ = 0;
    std::unique_ptr<Timing> timing_;
    bool timesRace_ = false;

    /// The background fills it in.
    struct Prepared {
        std::atomic<Field*> field = nullptr;
        std::atomic<bool> hasFailed = false;
    };
    std::shared_ptr<Prepared> prepared_;
    Candidate* challenger_ = nullptr;
    std::optional<Race> race_;
};

} // namespace brook::runtime
