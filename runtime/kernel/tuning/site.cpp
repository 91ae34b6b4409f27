#include "kernel/tuning/site.h"

#include "base/background.h"
#include "base/options.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>

namespace brook::runtime {
namespace {

using codegen::KnownCall;
using codegen::Work;

constexpr int64_t fewestCalls = 8;
/// Timing a call costs some microseconds, so the calls between two samples take about this long.
constexpr double secondsBetweenSamples = 0.002;
/// A sample also keeps the small launches around it from being replayed together. A program may
/// have dozens of sites that wait for the compiler, so each takes ever fewer.
constexpr int64_t callsForEachGap = 4;
/// Keeps divisions by a time finite.
constexpr double shortestTimed = 1e-7;
/// On a GPU, a shorter call takes the time of its launch, whatever its schedule.
constexpr double shortestOnGpu = 12e-6;
/// A site that takes less of the program's time is not worth a compiler's.
constexpr double leastShare = 0.005;

/// Calls `visit` with the offset and the type of each field of each constant.
template <typename Visit> void forEachConstant(const KernelSource& kernel, const Visit& visit) {
    for (int index = 0; index < std::ssize(kernel.ir.parameters); ++index)
        if (const ir::Parameter& parameter = kernel.ir.parameters[index];
            parameter.kind == ir::ParameterKind::Constant)
            for (const ir::Field& field : parameter.element.fields)
                visit(kernel.layout.offsetOf(index) + static_cast<int>(field.offset), field.type);
}

KnownCall shapesOf(const KernelSource& kernel, const Work& work) {
    KnownCall call(work);
    for (int index = 0; index < std::ssize(kernel.ir.parameters); ++index)
        if (const ir::Parameter& parameter = kernel.ir.parameters[index];
            parameter.kind == ir::ParameterKind::Constant)
            call.forget(kernel.layout.offsetOf(index), parameter.element.size);
    return call;
}

/// Sizes, counts and flags are worth folding. Old programs pass those as floats too.
KnownCall shapesAndCountsOf(const KernelSource& kernel, const Work& work) {
    const KnownCall all(work);
    KnownCall call = shapesOf(kernel, work);
    forEachConstant(kernel, [&](int offset, ir::Scalar type) {
        if (memoryTypeOf(type) != type && type != ir::Scalar::Bool) return;
        const double value = isFloat(type) ? all.argument(offset, type).value().asDouble() : 1;
        if (value >= 1 && value == std::floor(value))
            call.trust(offset, sizeOf(memoryTypeOf(type)));
    });
    return call;
}

} // namespace

Site::Site(const KernelSource& kernel, Device& device, DeviceCode& code, const Work& work)
    : kernel_(kernel), device_(device), code_(code), shapes_(shapesOf(kernel, work)),
      steady_(shapesAndCountsOf(kernel, work)) {}

bool Site::hasShapesOf(const Work& work) const {
    return shapes_.work().header == work.header && shapes_.matches(work);
}

const Candidate* Site::leaderFor(const Work& work) const {
    const Candidate* leader = leader_;
    return leader && leader->takes(work) ? leader : nullptr;
}

void Site::run(const Work& work, const RunWith& runWith) {
    if (phase_ == Phase::Settled) {
        const Candidate* leader = leader_;
        if (!leader || !leader->known || leader->known->matches(work))
            return runWith(leaderFor(work));
    }
    if (isBusy_.test_and_set()) return runWith(leaderFor(work));
    const std::unique_ptr<std::atomic_flag, void (*)(std::atomic_flag*)> owner(
        &isBusy_, [](std::atomic_flag* flag) { flag->clear(); });
    step(work, runWith);
}

void Site::step(const Work& work, const RunWith& runWith) {
    forgetChangedConstants(work);
    ++calls_;
    if (phase_ == Phase::Counting && calls_ >= fewestCalls) phase_ = Phase::Watching;
    if (phase_ == Phase::Racing && !race_) prepareField();
    const bool isDue = phase_ != Phase::Counting && (race_ || calls_ >= nextSample_);
    if (!isDue || !collectTiming() || phase_ == Phase::Settled) return runWith(leaderFor(work));

    const Candidate* chosen = leaderFor(work);
    if (race_ && race_->isChallengersTurn())
        chosen = challenger_->takes(work) ? challenger_ : chosen;
    timing_ = device_.time([&] { runWith(chosen); });
    timesRace_ = race_.has_value();
    if (!timing_) phase_ = Phase::Settled;
}

void Site::forgetChangedConstants(const Work& work) {
    if (steady_.matches(work)) return;
    const KnownCall now(work);
    forEachConstant(kernel_, [&](int offset, ir::Scalar type) {
        if (steady_.argument(offset, memoryTypeOf(type)) !=
            now.argument(offset, memoryTypeOf(type)))
            steady_.forget(offset, sizeOf(memoryTypeOf(type)));
    });
    if (prepared_ && device_.hasCompiler()) restart();
}

// Each restart forgets a constant for good, so there can be only so many.
void Site::restart() {
    phase_ = Phase::Watching;
    leader_ = nullptr;
    prepared_.reset();
    race_.reset();
    timing_.reset();
    since_ = Clock::now();
    calls_ = nextSample_ = 0;
}

/// Gives false if the last timed call has yet to finish.
bool Site::collectTiming() {
    if (!timing_) return true;
    std::unique_ptr<Timing> timing = std::move(timing_);
    const std::optional<double> seconds = timing->seconds();
    if (!seconds) {
        timing_ = std::move(timing);
        return false;
    }
    if (!timesRace_) {
        noteSample(*seconds);
    } else if (const std::optional<bool> challengerWon = race_->add(*seconds)) {
        if (tuningOptions().explains) explainRace();
        if (*challengerWon) leader_ = challenger_;
        secondsEach_ = std::max(
            *challengerWon ? race_->challengerSeconds() : race_->leaderSeconds(), shortestTimed);
        race_.reset();
        prepareField();
    }
    return true;
}

void Site::explainRace() const {
    const Candidate& leader = leader_ ? *leader_ : prepared_->field.load()->candidates().front();
    std::fprintf(
        stderr,
        "brook: tuning: %s: '%s' at %" PRId64 " positions: %s takes %.4g ms, and %s %.4g ms\n",
        kernel_.ir.describe(kernel_.ir.location).c_str(), kernel_.ir.name.c_str(),
        positionsOf(kernel_, shapes_.work().header), challenger_->name.c_str(),
        1e3 * race_->challengerSeconds(), leader.name.c_str(), 1e3 * race_->leaderSeconds());
}

void Site::noteSample(double seconds) {
    secondsEach_ = std::max(seconds, shortestTimed);
    nextSample_ = calls_ + std::max(static_cast<int64_t>(secondsBetweenSamples / secondsEach_),
                                    calls_ / callsForEachGap);
    if (phase_ != Phase::Watching) return;
    const std::chrono::duration<double> elapsed = Clock::now() - since_;
    if (device_.isGpu() && seconds < shortestOnGpu)
        phase_ = Phase::Settled;
    else if (elapsed >= device_.patience() &&
             secondsEach_ * static_cast<double>(calls_) >= leastShare * elapsed.count())
        phase_ = Phase::Racing;
}

void Site::prepareField() {
    if (!prepared_) prepared_ = std::make_shared<Prepared>();
    if (!prepared_->field && !prepared_->hasFailed) {
        auto make = [&kernel = kernel_, &device = device_, &code = code_, call = steady_,
                     prepared = prepared_] {
            try {
                if (!prepared->field) prepared->field = Field::make(kernel, device, code, call);
            } catch (const std::exception&) {
                prepared->hasFailed = true; // The calls run as well without it.
            }
        };
        device_.hasCompiler() ? offerToBackground(prepared_.get(), std::move(make)) : make();
    }
    if (prepared_->hasFailed) phase_ = Phase::Settled;
    if (Field* field = prepared_->field) findChallenger(*field);
}

void Site::findChallenger(Field& field) {
    bool isCompiling = false;
    for (Candidate& each : field.candidates()) {
        if (each.hasRaced || field.isOutdone(each)) continue;
        const Candidate::State state = each.state;
        if (state == Candidate::State::Waiting) {
            isCompiling = true;
            offerToBackground(&each, [&each] { Field::compile(each); });
        } else if (state == Candidate::State::Ready && !race_) {
            each.hasRaced = true;
            challenger_ = &each;
            race_.emplace(secondsEach_);
        }
    }
    if (isCompiling || race_) return;
    field.remember(leader_ ? *leader_ : field.candidates().front());
    phase_ = Phase::Settled;
}

void Site::runCandidate(size_t number, const Work& work, const RunWith& runWith) {
    if (isBusy_.test_and_set()) return runWith(nullptr);
    forgetChangedConstants(work);
    if (!prepared_) {
        prepared_ = std::make_shared<Prepared>();
        prepared_->field = Field::make(kernel_, device_, code_, steady_);
        phase_ = Phase::Settled;
    }
    std::deque<Candidate>& candidates = prepared_->field.load()->candidates();
    isBusy_.clear();
    const Candidate& chosen = candidates[(number + 1) % candidates.size()];
    runWith(chosen.takes(work) ? &chosen : nullptr);
}

} // namespace brook::runtime
