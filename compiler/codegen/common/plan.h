// The contract between a mapping, which turns a kernel into entry points, and the runtime, which
// launches them.
#pragma once

#include "codegen/common/arguments.h"

#include <cstring>
#include <functional>
#include <span>

namespace brook::codegen {

enum class Variant : uint8_t {
    General,      ///< A map over any shapes.
    Plane,        ///< A map over two dimensions, with no resizing.
    Tiles,        ///< A map with no resizing, that works on several positions together.
    OtherTiles,   ///< The same, for the shapes that the first tiles do not suit.
    Narrow,       ///< A map whose rows are too short to fill a vector.
    Grouped,      ///< A map whose positions form groups.
    ReduceRuns,   ///< The first stage of a reduction whose blocks are long along x.
    ReducePlane,  ///< The first stage of a reduction over two dimensions, with no resizing.
    ReduceBlocks, ///< The first stage of any reduction.
    Merge,        ///< The later stages.
};
constexpr int variantCount = static_cast<int>(Variant::Merge) + 1;

std::string entryName(const ir::Kernel& kernel, Variant variant);

/// A kernel mapped onto a kind of device.
struct Entry {
    std::string name;
    ir::Function function;
    int argumentBytes = 0;
    int groupSize = 0;                  ///< The threads of a GPU's group.
    std::vector<bool> isBufferReadOnly; ///< Nothing changes what the entry reads there.
    /// Two groups must fit a GPU's processor, so that one works while the other waits at a barrier.
    bool sharesProcessor = false;
    /// It computes so much between its loads that a CPU would not have enough of them in flight.
    bool prefetches = false;
    /// It never reads what it writes, so its stores obey the header's `bypassesCaches`.
    bool mayBypassCaches = false;
};

/// Facts about a simplified kernel that decide its variants and its launches.
struct Traits {
    explicit Traits(const ir::Kernel& kernel);

    bool isReduction = false;
    bool usesPosition = false;
    bool usesIndexOf = false; ///< Of an input.
    bool usesRows = false;    ///< Its position in y.
    int groupSize = 0;
    /// Short, straight code on small elements, whose speed is that of memory.
    bool isStreaming = false;
    /// The fewest neighbouring positions that move the largest `<>` element in the widest accesses.
    int run = 1;
    int inputBytes = 0;      ///< Of the `<>` inputs, for one position.
    int64_t cost = 0;        ///< A guess at the instructions run for one position.
    int partialBytes = 0;    ///< The size of a partial result.
    int valuesPerThread = 0; ///< How many values one thread or lane combines in a stage.
};

/// A call after the runtime's checks, with dimensions merged where that changes nothing.
struct Work {
    LaunchHeader header;
    bool resizes = false;
    std::span<const std::byte> arguments{}; ///< All but the header are filled in.
    // Powers of two that divide the first element of every `<>` stream, and that of every row.
    int startAlignment = 16;
    int rowAlignment = 16;
    /// Every input has the launch's shape and no gaps.
    bool inputsAreDense = true;
};

struct Launch {
    Variant variant = Variant::General;
    LaunchHeader header;
    std::array<int64_t, 3> grid{1, 1, 1}; ///< Thread groups; on the CPU, grid[0] items.
    int groupSize = 0;                    ///< GPU only.
    // CPU only.
    int64_t itemCost = 0;
    int64_t grain = 1; ///< A task should start at a multiple of this item.

    /// Fills in the part of an argument block that comes before the kernel's parameters.
    void writeTo(std::span<std::byte> arguments) const {
        std::memcpy(arguments.data(), &header, sizeof header);
    }
};

using Launcher = std::function<void(const Launch&)>;

/// Plans the launches of one kernel.
class Planner {
public:
    virtual ~Planner() = default;

    /// The fastest first. The last that can start a call can start any.
    const std::vector<Variant>& variants() const { return variants_; }
    /// The variant that starts this call.
    Variant choose(const Work& work) const;

    /// The variant that runs the later stages of a reduction.
    Variant merge() const { return variants_.back(); }

    virtual void planMap(Variant variant, const Work& work, const Launcher& run) const = 0;
    /// Chooses `chunks` for the given `length`. Any power of two values make a chunk, and the
    /// result is the same for all of them.
    virtual Launch planReductionPass(Variant variant, const Work& work) const = 0;

protected:
    virtual bool isRight(Variant variant, const Work& work) const = 0;
    /// Whether the variant is likely to beat those that follow it.
    virtual bool suits(Variant variant, const Work& work) const = 0;

    std::vector<Variant> variants_;
};

} // namespace brook::codegen
