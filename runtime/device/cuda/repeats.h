// Notices when a sequence of launches repeats, and replays it as one CUDA graph.
//
// Note: graph replay
//
// A short kernel takes longer to launch than to run, and a graph launches many for the price of
// one. So Repeats remembers the latest sequence of launches, and compares each new launch with the
// next one in it. They match if they have one function and grid. One full match is a round. Until
// enough rounds have matched to pay for it, each launch still goes to the device at once; then a
// graph is made of the sequence, which runs nothing. From then on a matching launch only takes its
// place in the sequence, and the last of a round launches the graph. At a mismatch, the launches of
// the round so far go out one by one, and a new sequence starts.
//
// Replay is safe for these reasons:
//
// - Before a replay, each node whose arguments or buffers have changed gets the new ones, which
//   leaves earlier replays as they were. So the graph is exactly the launches that it stands for.
// - The graph is one chain, and is launched into the default stream, so the order of launches is
//   kept. No launch runs before it has been asked for.
// - Nothing can observe a launch that is held back. The device calls `flush`, under the lock that
//   also covers `launch`, before it gives the default stream any other work, downloads, waits,
//   frees memory or hands memory to other code.
// - Launches are never held back where something bypasses those flushes: on blocks large enough
//   for staged transfers, on blocks that other code can reach, or while launches are watched.
// - If no graph can be made, launches go on one by one.
#pragma once

#include <bitset>
#include <cstddef>
#include <span>
#include <vector>

namespace brook::runtime::cuda {

class Repeats {
public:
    /// Everything that defines a launch, so that equal bytes mean equal launches.
    using Bytes = std::span<const std::byte>;

    class Target {
    public:
        virtual ~Target() = default;
        virtual void launch(Bytes launch) = 0;
        /// Replaces what `replay` runs. False if the device cannot.
        virtual bool record(std::span<const Bytes> launches) = 0;
        /// Changes one launch of that.
        virtual void update(size_t index, Bytes launch) = 0;
        virtual void replay() = 0;
    };

    /// Launches match if they have one size, and start with so many equal bytes.
    Repeats(Target& target, size_t keyBytes);

    void launch(Bytes launch);
    /// Sends out the launches that are held back, and must come before any other work. If this or
    /// `launch` throws, the earlier launches that have not gone out are still held.
    void flush();

private:
    static constexpr size_t longest = 256;

    Bytes known(size_t index) const;
    bool matches(size_t index, Bytes launch) const;
    void keepLastPeriods();
    void takePlace(Bytes launch);
    void completeRound();

    Target& target_;
    size_t keyBytes_;
    // The sequence that may come again.
    std::vector<std::byte> bytes_;
    std::vector<size_t> ends_;
    std::bitset<longest> isStale_; ///< The graph has an older launch in that place.
    bool isGrowing_ = true;
    size_t matched_ = 0; ///< The launches that have matched in this round.
    size_t flushed_ = 0; ///< How many of those had gone out when a flush failed.
    size_t rounds_ = 0;
    bool hasEndedRound_ = false; ///< The latest launch completed a round.
    bool isRecorded_ = false;
};

} // namespace brook::runtime::cuda
