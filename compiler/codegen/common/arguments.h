// What a launch passes to a kernel's entry point: buffers, and the argument block. That block holds
// a LaunchHeader, then the schedule's own parameters, then each kernel parameter's value or view.
// Dimensions count from x. Compiled code relies on all of it, so a change must raise BROOK_FORMAT.
#pragma once

#include "ir/ir.h"
#include "module/plan.h"

#include <array>
#include <cstring>
#include <span>

namespace brook::codegen {

/// As many as fit in the 1024 bytes of parameters that every OpenCL device allows.
constexpr int mostBuffers = 127;

using module::Extents;
using module::Ratio;
static_assert(Extents().size() == ir::maxRank);

inline int64_t productOf(const Extents& extents) {
    return int64_t{extents[0]} * extents[1] * extents[2] * extents[3];
}
/// Small launches call this often, and mostly need no division.
inline int64_t divideRoundingUp(int64_t count, int64_t unit) {
    return count <= unit ? count > 0 : unit == 1 ? count : (count + unit - 1) / unit;
}

/// What all schedules are passed.
struct LaunchHeader {
    // A map runs at the positions from `first` up to `end`. A reduction's blocks begin at `first`.
    Extents first{};
    Extents end{};

    // A stage of a reduction turns `length` values of each result into `chunks` values. The first
    // stage finds them in a `block` of the input. With one chunk, it writes the result itself.
    Extents block{};
    Extents results{};
    int64_t resultCount = 0;
    int64_t length = 0;
    int64_t chunks = 0;

    /// For a launch that runs one slab of a call: the number of its first group, or in the first
    /// stage of a reduction, that of the first value that it takes of each block.
    int64_t start = 0;
    /// If not zero, even a stage with one chunk writes a partial result.
    int64_t keepsPartials = 0;

    /// A bit for each of the first 32 buffers, if it is a `<>` stream that has the launch's
    /// positions one after another.
    uint32_t flatBuffers = 0;
    /// The same, if no other thread uses the buffer meanwhile, so that atomics need no lock. On a
    /// GPU it is zero.
    uint32_t exclusiveBuffers = 0;

    bool operator==(const LaunchHeader&) const = default;

    /// Of a map.
    int64_t positionCount() const;
    int32_t spanOf(int dimension) const { return end[dimension] - first[dimension]; }
    /// Whether each result's values would lie one after another in a dense input.
    bool blocksAreRuns() const;
};

/// Room for the `Parameters` of any schedule. It has one size for all, so that the kernel's
/// parameters can be written before a variant is chosen.
using ScheduleParameters = std::array<std::byte, 56>;
constexpr int scheduleOffset = sizeof(LaunchHeader);

/// Where a member of a schedule's `Parameters` lies in the argument block.
#define BROOK_PARAMETER(Schedule, member)                                                          \
    (::brook::codegen::scheduleOffset +                                                            \
     static_cast<int>(offsetof(::brook::module::Schedule::Parameters, member)))

/// In elements. An input's dimensions are already paired with those of the launch.
struct StreamView {
    int64_t offset = 0;
    std::array<int64_t, ir::maxRank> strides{};
    Extents extents{};
};

inline StreamView viewIn(std::span<const std::byte> arguments, int offset) {
    StreamView view;
    std::memcpy(&view, &arguments[offset], sizeof view);
    return view;
}

/// Follows the view of an input.
struct Resize {
    std::array<Ratio, ir::maxRank> ratios{};
    int32_t rankShift = 0; ///< The launch's dimension that pairs with the input's x.
    /// Neighbours along x read neighbouring elements. If they all read one, the stride is zero.
    int32_t isUnitStride = 1;
};

class ArgumentLayout {
public:
    /// For code that is about to be made.
    explicit ArgumentLayout(const ir::Kernel& kernel);
    explicit ArgumentLayout(module::Layout record) : record_(std::move(record)) {}

    const module::Layout& record() const { return record_; }

    /// The bytes of a block with no kernel parameters, and those that one parameter adds.
    static constexpr int headerBytes = scheduleOffset + sizeof(ScheduleParameters);
    static int bytesOf(ir::ParameterKind kind, size_t elementBytes);

    int size() const { return record_.bytes; }
    int offsetOf(int parameter) const { return record_.offsets[parameter]; }
    int resizeOffsetOf(int input) const { return offsetOf(input) + int{sizeof(StreamView)}; }

    int bufferCount() const { return record_.bufferCount; }
    int bufferOf(int parameter) const { return record_.buffers[parameter]; }
    /// -1 unless it is an output that has such a buffer.
    int oldBufferOf(int parameter) const { return record_.oldBuffers[parameter]; }
    /// A reduction has two more buffers, for partial results.
    int partialsIn() const { return bufferCount() - 2; }
    int partialsOut() const { return bufferCount() - 1; }

private:
    module::Layout record_;
};

/// Partial results stay in the types that they compute in. Those of several results lie together.
ir::Element partialElement(const ir::Kernel& reduction);

} // namespace brook::codegen
