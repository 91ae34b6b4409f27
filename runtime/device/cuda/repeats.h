// Notices when a sequence of launches repeats exactly, and replays it as one CUDA graph.
//
// Note: graph replay
//
// A short kernel takes longer to launch than to run, and a graph launches many for the price of
// one. So Repeats remembers the latest sequence of launches, and compares each new launch with the
// next one in it. One full match is a round. Until enough rounds have matched to pay for it, each
// launch still goes to the device at once; then the sequence is captured as a graph, which runs
// nothing. From then on a matching launch is only counted, and the last of a round launches the
// graph. At a mismatch, the launches counted so far go out one by one, and a new sequence starts.
//
// Replay is safe for these reasons:
//
// - Launches match only if all their bytes do: the function, the grid, the buffers' addresses and
//   the arguments. So the graph is exactly the launches that it stands for. It reads the buffers
//   when it runs, so it does not matter what they hold, or which stream owns them by then.
// - The graph is captured from one CUDA stream and launched into the default stream, so the order
//   of launches is kept. No launch runs before it has been asked for.
// - Nothing can observe a launch that is held back. The device calls `flush`, under the lock that
//   also covers `launch`, before it gives the default stream any other work, downloads, waits,
//   frees memory or hands memory to other code.
// - Launches are never held back where something bypasses those flushes: on blocks large enough
//   for staged transfers, once memory is shared with other code, or while launches are watched.
// - If the capture fails, launches go on one by one.
#pragma once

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
        virtual void replay() = 0;
    };

    explicit Repeats(Target& target);

    void launch(Bytes launch);
    /// Sends out the launches that are held back, and must come before any other work. If this or
    /// `launch` throws, the earlier launches that have not gone out are still held.
    void flush();

private:
    Bytes known(size_t index) const;
    bool isKnown(size_t index, Bytes launch) const;
    void completeRound();

    Target& target_;
    // The sequence that may come again.
    std::vector<std::byte> bytes_;
    std::vector<size_t> ends_;
    bool isGrowing_ = true;
    size_t matched_ = 0; ///< The launches that have matched in this round.
    size_t flushed_ = 0; ///< How many of those had gone out when a flush failed.
    size_t rounds_ = 0;
    bool hasEndedRound_ = false; ///< The latest launch completed a round.
    bool isRecorded_ = false;
};

} // namespace brook::runtime::cuda
