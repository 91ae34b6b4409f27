#include "device/cuda/repeats.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace brook::runtime::cuda {
namespace {

/// A shorter sequence is as fast launch by launch.
constexpr size_t shortest = 4;
/// A loop with fewer launches is remembered for several iterations, so that one graph launch stands
/// for more kernels. A longer graph holds work back for longer.
constexpr size_t shortestWanted = 32;
/// So many launches must have repeated, to pay for recording.
constexpr size_t fewestRepeated = 512;

bool areEqual(Repeats::Bytes one, Repeats::Bytes other) {
    return one.size() == other.size() && std::memcmp(one.data(), other.data(), one.size()) == 0;
}

} // namespace

Repeats::Repeats(Target& target, size_t keyBytes) : target_(target), keyBytes_(keyBytes) {
    constexpr size_t usualBytes = 1024;
    bytes_.reserve(longest * usualBytes);
    ends_.reserve(longest);
}

Repeats::Bytes Repeats::known(size_t index) const {
    const size_t start = index == 0 ? 0 : ends_[index - 1];
    return Bytes(bytes_).subspan(start, ends_[index] - start);
}

bool Repeats::matches(size_t index, Bytes launch) const {
    const Bytes expected = known(index);
    return expected.size() == launch.size() &&
           std::memcmp(expected.data(), launch.data(), keyBytes_) == 0;
}

/// For a sequence whose first launch never came back unchanged, and which so may end anywhere in a
/// loop's iteration.
void Repeats::keepLastPeriods() {
    for (size_t period = 1; period <= ends_.size() / 2; ++period) {
        size_t index = period;
        while (index < ends_.size() && matches(index - period, known(index))) ++index;
        if (index < ends_.size()) continue;
        const size_t dropped = ends_.size() - (shortestWanted + period - 1) / period * period;
        const size_t droppedBytes = ends_[dropped - 1];
        bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<ptrdiff_t>(droppedBytes));
        ends_.erase(ends_.begin(), ends_.begin() + static_cast<ptrdiff_t>(dropped));
        for (size_t& end : ends_) end -= droppedBytes;
        return;
    }
}

void Repeats::takePlace(Bytes launch) {
    if (areEqual(known(matched_), launch)) return;
    std::ranges::copy(launch, &bytes_[ends_[matched_] - launch.size()]);
    isStale_[matched_] = true;
}

void Repeats::launch(Bytes launch) {
    if (flushed_ > 0) flush();
    // A short sequence was ended by a flush. No flush came after this round, so it may grow again.
    if (std::exchange(hasEndedRound_, false) && !isRecorded_ && ends_.size() < shortestWanted) {
        isGrowing_ = true;
        rounds_ = 0;
    }
    if (isGrowing_ && ends_.size() >= shortestWanted && areEqual(known(0), launch))
        isGrowing_ = false;
    if (isGrowing_ && ends_.size() == longest) {
        keepLastPeriods();
        isGrowing_ = false;
    }
    if (!isGrowing_ && matches(matched_, launch)) {
        takePlace(launch);
        if (!isRecorded_) target_.launch(launch);
        if (matched_ + 1 == ends_.size()) return completeRound();
        ++matched_;
        return;
    }
    if (!isGrowing_) {
        flush();
        bytes_.clear();
        ends_.clear();
        rounds_ = 0;
        isRecorded_ = false;
        isGrowing_ = true;
    }
    target_.launch(launch);
    bytes_.insert(bytes_.end(), launch.begin(), launch.end());
    ends_.push_back(bytes_.size());
}

void Repeats::completeRound() {
    if (isRecorded_) {
        for (size_t index = 0; isStale_.any(); isStale_[index++] = false)
            if (isStale_[index]) target_.update(index, known(index));
        target_.replay();
    }
    matched_ = 0;
    hasEndedRound_ = true;
    if (isRecorded_) return;
    if (ends_.size() < shortest || ++rounds_ != fewestRepeated / ends_.size()) return;
    std::vector<Bytes> launches;
    for (size_t index = 0; index < ends_.size(); ++index) launches.push_back(known(index));
    isStale_.reset();
    isRecorded_ = target_.record(launches);
}

void Repeats::flush() {
    hasEndedRound_ = false;
    if (!ends_.empty()) isGrowing_ = false;
    for (; isRecorded_ && flushed_ < matched_; ++flushed_) target_.launch(known(flushed_));
    flushed_ = matched_ = 0;
}

} // namespace brook::runtime::cuda
