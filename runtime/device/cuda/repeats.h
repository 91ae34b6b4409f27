// Notices when launches repeat exactly, and holds them back until they can go as one.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace brook::runtime::cuda {

class Repeats {
public:
    /// All that makes up a launch.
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
    /// Must come before any other work. If either of these fails, earlier launches are still held.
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
    size_t matched_ = 0; ///< In this round.
    size_t flushed_ = 0; ///< Of those, before a flush failed.
    size_t rounds_ = 0;
    bool hasEndedRound_ = false; ///< With the last launch.
    bool isRecorded_ = false;
};

} // namespace brook::runtime::cuda
