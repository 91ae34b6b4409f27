// What a launch passes to a mapped kernel: buffers, and one block of bytes that holds a header and
// then each parameter's value or view. Dimensions count from x.
#pragma once

#include "ir/ir.h"

#include <array>

namespace brook::codegen {

/// As many as fit in the 1024 bytes of parameters that every OpenCL device allows.
constexpr int mostBuffers = 127;

using Extents = std::array<int32_t, ir::maxRank>;

inline int64_t productOf(const Extents& extents) {
    return int64_t{extents[0]} * extents[1] * extents[2] * extents[3];
}
/// Small launches ask often, and can mostly do without the division.
inline int64_t divideRoundingUp(int64_t count, int64_t unit) {
    return count <= unit ? count > 0 : unit == 1 ? count : (count + unit - 1) / unit;
}

/// floor(i * in / out) without a division: in / out as a fixed-point number, rounded up.
struct Ratio {
    uint32_t whole = 1;
    uint32_t fractionHigh = 0;
    uint32_t fractionLow = 0;

    static Ratio of(int32_t in, int32_t out);
};

struct LaunchHeader {
    // A map runs at the positions from `first` up to `end`.
    Extents first{};
    Extents end{};

    // A stage of a reduction turns `length` values of each result into `chunks` values. The first
    // stage finds them in a `block` of the input. With one chunk, it writes the result itself.
    // Tiles on the CPU cut the positions into such blocks too.
    Extents block{};
    Extents results{};
    int64_t resultCount = 0;
    int64_t length = 0;
    int64_t chunks = 0;

    // How a GPU thread finds its work.
    std::array<int32_t, 2> threadBits{}; ///< A group has 2^bits threads along x and along y.
    int64_t depthReciprocal = 0;         ///< Divides a 16-bit number by `depthGroups`.
    int32_t depthGroups = 0;
    int32_t resultsFirst = 0; ///< Neighbouring threads work on neighbouring results.
    int32_t isAligned = 0;    ///< Runs of elements start where the widest access may.
    // ReducePlane divides by block[0], by results[0], and by `innerGroups`, which is how many
    // groups pass before the chunk or the results change.
    int32_t innerGroups = 0;
    std::array<Ratio, 3> reciprocals{};

    /// A bit for each of the first buffers, if it is a `<>` stream that has the launch's positions
    /// one after another.
    uint32_t flatBuffers = 0;
    /// A CPU's groups write more than its caches hold.
    int32_t bypassesCaches = 0;
    /// How far ahead of its loads a reduction on the CPU prefetches.
    int64_t prefetchBytes = 0;

    /// Of a map.
    int64_t positionCount() const;
    /// Whether each result's values would lie one after another in a dense input.
    bool blocksAreRuns() const;
};

/// In elements. An input's dimensions are already paired with those of the launch.
struct StreamView {
    int64_t offset = 0;
    std::array<int64_t, ir::maxRank> strides{};
    Extents extents{};
};

/// Follows the view of an input.
struct Resize {
    std::array<Ratio, ir::maxRank> ratios{};
    int32_t rankShift = 0;    ///< The launch's dimension that pairs with the input's x.
    int32_t isUnitStride = 1; ///< Neighbours along x read neighbouring elements.
};

class ArgumentLayout {
public:
    explicit ArgumentLayout(const ir::Kernel& kernel);

    /// The bytes of a block with no parameters, and those that one parameter adds.
    static constexpr int headerBytes = sizeof(LaunchHeader);
    static int bytesOf(ir::ParameterKind kind, size_t elementBytes);

    int size() const { return size_; }
    int offsetOf(int parameter) const { return offsets_[parameter]; }
    int resizeOffsetOf(int input) const { return offsets_[input] + int{sizeof(StreamView)}; }

    int bufferCount() const { return bufferCount_; }
    int bufferOf(int parameter) const { return buffers_[parameter]; }
    /// A reduction has two more buffers, for partial results.
    int partialsIn() const { return bufferCount_ - 2; }
    int partialsOut() const { return bufferCount_ - 1; }

private:
    std::vector<int> offsets_;
    std::vector<int> buffers_;
    int size_ = headerBytes;
    int bufferCount_ = 0;
};

/// Partial results stay in the types that they compute in.
ir::Element partialElement(const ir::Kernel& reduction);

} // namespace brook::codegen
