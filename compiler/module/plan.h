// Plan records: all that a launcher needs to know of the code that was made for a kernel.
//
// Note: plan records
//
// A kernel has several variants for each kind of device. A variant is one entry point, which
// follows one schedule: a way to deal the positions out to threads or lanes. The schedule's record
// holds each number that is built into the code, such as a tile's size. A launcher takes these
// numbers from the record and never from its own source, so brcc and libbrook can be tuned apart.
//
// A schedule's `Parameters` are what each launch passes to it. They lie in the argument block,
// which codegen/common/arguments.h describes. Dimensions count from x.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace brook::module {

using Extents = std::array<int32_t, 4>;

/// The facts about a kernel that every launch depends on.
struct Traits {
    bool isReduction = false;
    bool usesPosition = false;
    bool usesIndexOf = false; ///< Of an input.
    /// Short, straight code on small elements, whose speed is that of memory.
    bool isStreaming = false;
    int groupSize = 0;    ///< Zero if the source asks for no groups.
    int64_t cost = 0;     ///< An estimate of the instructions run for one position.
    int partialBytes = 0; ///< The size of a reduction's partial result.
};

/// Where the code looks for each parameter of the kernel's IR.
struct Layout {
    std::vector<int> offsets; ///< In the argument block.
    std::vector<int> buffers; ///< Among the launch's buffers. A constant has -1.
    /// Where an output's old values are read. With -1, they must be in its own buffer.
    std::vector<int> oldBuffers;
    int bytes = 0;
    int bufferCount = 0;
};

/// Holds if the sum of the terms is below 2^bits.
struct Guard {
    struct Term {
        int64_t coefficient = 0;
        /// 0 to 3 are the launch's `end` in that dimension. From 4 on, they are the variables of
        /// `Guards::invariants`. Each counts by its absolute value, and as at least 1.
        std::vector<int> factors;
    };

    std::vector<Term> terms;
    int bits = 0;
};

/// What a variant's code assumes of a call: that its subscripts are small enough to be exact.
struct Guards {
    /// A function in the IR's text form, which sets variables from the argument block.
    std::string invariants;
    std::vector<Guard> all;
};

/// What code with fewer checks assumes of a call: that the sum of the terms is not negative.
struct Assumption {
    struct Term {
        int64_t coefficient = 0;
        std::vector<int> factors; ///< The offsets of ints in the argument block.
    };

    std::vector<Term> terms;
};

/// The groups that a kernel's source asks for.
struct GroupShape {
    int size = 0;
    /// If zero, a group is `size` consecutive positions instead.
    std::array<int, 3> box{};
};

/// floor(i * in / out) without a division: in / out as a fixed-point number, rounded up.
struct Ratio {
    uint32_t whole = 1;
    uint32_t fractionHigh = 0;
    uint32_t fractionLow = 0;

    static Ratio of(int32_t in, int32_t out);
};

// The GPU's schedules.

/// Along one dimension, a thread has `run` neighbouring positions, and that `repeats` times, each
/// beyond the runs of all the group's threads.
struct Spread {
    int run = 1;
    int repeats = 1;

    int count() const { return run * repeats; }
};

/// How a map's threads lie over its positions.
struct ThreadGrid {
    std::array<Spread, 3> spreads{}; ///< Along x, y and z.
    int groupBits = 0;               ///< A group has 2^groupBits threads.
    int xBits = 0;                   ///< 2^xBits of them lie along x, and the rest along y.
    bool isFixed = false;            ///< Otherwise a launch may trade threads between x and y.
    bool fillsDepth = false;         ///< The threads that x and y have no use for go along z.
    bool mayShrink = false;          ///< A launch with few groups may make them smaller.
    bool isBox = false; ///< A group is launched in three dimensions, and not as one line.

    struct Parameters {
        std::array<int32_t, 3> threadBits{}; ///< A group has 2^bits threads along x, y and z.
        /// The grid's third dimension holds z and w: `depthGroups` groups along z for each w.
        int32_t depthGroups = 0;
        int32_t isAligned = 0;       ///< Each run starts where the widest access may.
        int32_t resizes = 0;         ///< An input is resized, and not merely repeated.
        int64_t depthReciprocal = 0; ///< 2^32 / depthGroups, rounded up.
    };
};

/// A map in which a thread has one position, or takes a run of them along z in turn.
struct GpuPositions {
    ThreadGrid grid;
    bool takesAnyCall = false; ///< Otherwise it resizes no input, and its addresses are ints.
    bool isPlane = false;      ///< It takes two dimensions only.
    bool batchesLoads = false; ///< Its loops start several iterations' loads at once.
    bool isRagged = false;     ///< The counts of those loops differ between positions.
    /// It is passed the address of each view's first element, and ignores the view's offset.
    bool startsAtViews = false;
    std::vector<Assumption> assumptions{};
};

/// A map whose groups each accumulate in their own copies of small arrays. A group stands for
/// several of the grid's, one after another. It resizes no input, and its addresses are ints.
struct GpuAccumulation {
    struct Array {
        int viewOffset = 0;
        int capacity = 0; ///< An array with more elements has no copies.
    };

    ThreadGrid grid;
    std::vector<Array> arrays{};

    struct Parameters {
        ThreadGrid::Parameters grid{};
        std::array<int32_t, 3> groups{};   ///< That cover the positions.
        std::array<int32_t, 3> launched{}; ///< That are launched.
    };
};

/// A map in which a group of neighbouring positions shares the loads of a loop over ragged ranges.
struct GpuRaggedLoop {
    int groupSize = 0;
    bool rangesAdjoin = false; ///< Most likely. Otherwise only a measurement can recommend it.
};

/// A map whose threads each work on several positions together. It resizes no input.
struct GpuTiles {
    /// A gather of which it loads `length` elements at once, where the rows are aligned for that.
    struct Window {
        int viewOffset = 0;
        int length = 1;
    };

    ThreadGrid grid;
    bool isStaged = false; ///< Its loops read through shared memory. It then takes unaligned rows.
    std::vector<Window> windows{};
    Guards guards{};
    std::vector<Assumption> assumptions{};
};

/// A map whose groups are groups of threads.
struct GpuGroups {
    GroupShape shape;
};

/// Each thread combines a few neighbouring values, and the threads of a chunk then combine theirs.
struct GpuReduction {
    enum class Source : uint8_t {
        Runs,     ///< Dense inputs in which each result's values lie one after another.
        Blocks,   ///< Any inputs.
        Partials, ///< What the launch before left.
    };

    Source source = Source::Blocks;
    int valuesPerThread = 1;
    int runLength = 1;            ///< The elements that one access loads.
    int inputBytes = 0;           ///< For one position.
    bool combinesInGroup = false; ///< Otherwise a chunk has one thread.

    struct Parameters {
        int32_t threadBits = 0;   ///< A chunk has 2^bits threads.
        int32_t resultsFirst = 0; ///< Neighbouring threads work on neighbouring results.
        int32_t isAligned = 0;    ///< Each run starts where the widest access may.
    };
};

/// The first launch of a reduction, which resizes no input. A slot is a few neighbouring values of
/// one result.
struct GpuSlotReduction {
    int valuesInSlot = 1;
    int slotsPerThread = 1;
    bool isPlane = false; ///< It takes two dimensions only, and repeats along x only aligned slots.

    struct Parameters {
        int32_t chunkBits = 0;    ///< A chunk has 2^bits slots.
        int32_t resultBits = 0;   ///< So many low bits of a slot's number pick its result.
        int32_t resultsFirst = 0; ///< Neighbouring groups work on neighbouring results.
        int32_t innerGroups = 0;  ///< The groups that pass before the chunk or the results change.
        int32_t isAligned = 0;    ///< Each slot is whole, and starts where the widest access may.
        /// `n * multiplier >> shift` divides n by each of the first three of `block`, the same of
        /// `results`, and `innerGroups`.
        std::array<uint32_t, 7> multipliers{};
        std::array<uint8_t, 8> shifts{};
    };
};

// The CPU's schedules. An entry point works through a range of numbered items.

/// A stream whose stores bypass the caches, if a launch writes more than they hold. A schedule that
/// lists any has `bypassesCaches` as its first parameter.
struct CpuOutput {
    int viewOffset = 0;
    uint32_t elementBytes = 0;
};

struct CpuStoreParameters {
    int32_t bypassesCaches = 0;
};

/// A map of any shapes, whose lanes lie along its rows. An item is one position.
struct CpuRows {
    int grain = 1; ///< A task that starts at a multiple of this item splits no vector.
    std::vector<CpuOutput> outputs{};

    using Parameters = CpuStoreParameters;
};

/// The same for rows too short to fill a vector: the lanes run on from one row to the next.
struct CpuNarrowRows {
    int grain = 1;
    int widestRow = 0; ///< Up to this length it is the faster.
};

/// A map in scalar code, for loops and atomics at which lanes would wait for each other. An item is
/// one position.
struct CpuScalar {
    bool isLikelyFaster = false; ///< Otherwise only a measurement can recommend it.
    std::vector<Assumption> assumptions{};
};

/// A map whose lanes each move pieces of a row of their own, in the kernel's loops. An item is one
/// position.
struct CpuRowWalks {
    int grain = 1;
    std::vector<Assumption> assumptions{};
};

/// A map whose loops go down the columns of arrays. A strip of positions takes each iteration
/// together, and so reads along the rows. An item is one position.
struct CpuStrips {
    struct Array {
        int viewOffset = 0;
        uint32_t elementBytes = 0;
    };

    int grain = 1;
    int width = 1; ///< The most positions in a strip.
    std::vector<Array> arrays{};
    std::vector<Assumption> assumptions{};
};

/// A map in which inputs pick the rows of arrays, as `id` does in `table[id][x]`. Those inputs must
/// repeat along x, and no input is resized. An item is one position.
struct CpuPickedRows {
    int grain = 1;
    std::vector<int> pickers{}; ///< The offsets of their views.
    std::vector<Assumption> assumptions{};

    struct Parameters {
        int32_t prefetchBytes = 0; ///< How far ahead of its inputs' loads it prefetches.
    };
};

/// A map that works on several rows together. An item is one block of positions.
struct CpuTiles {
    int rows = 1;
    int grain = 1;   ///< A block's width is a multiple of this, and its height one of `rows`.
    Extents block{}; ///< The largest that suits the caches.
    bool mayResize = false;
    bool hasInterior = false; ///< Tiles away from the edges have code with no clamps.
    bool transposes = false;
    Guards guards{};
    std::vector<CpuOutput> outputs{};
    std::vector<Assumption> assumptions{};

    struct Parameters {
        int32_t bypassesCaches = 0;
        Extents block{};
        Extents blockCounts{};
    };
};

/// A map whose positions form groups. An item is one group.
struct CpuGroups {
    GroupShape shape;
    int64_t weight = 1; ///< A group costs as much as so many positions.
    std::vector<CpuOutput> outputs{};

    using Parameters = CpuStoreParameters;
};

/// The first launch of a reduction, with the lanes along the input's rows. An item is one chunk of
/// one result.
struct CpuRunReduction {
    int valuesPerChunk = 1;

    struct Parameters {
        int32_t prefetchBytes = 0; ///< How far ahead of its loads it prefetches.
        int32_t isDense = 0;       ///< Each result's values lie one after another.
    };
};

/// A reduction with one result in each lane. An item is one chunk of several neighbouring results.
struct CpuColumnReduction {
    int valuesPerChunk = 1;
    int resultsPerItem = 1;
    bool readsPartials = false; ///< It runs the later launches. Otherwise it takes any inputs.
};

template <typename... Schedules> struct Variant {
    std::string name; ///< Ends the name of its entry point.
    std::variant<Schedules...> schedule;

    /// Null if it follows another schedule.
    template <typename Schedule> const Schedule* as() const {
        return std::get_if<Schedule>(&schedule);
    }
};
using GpuVariant = Variant<GpuPositions, GpuTiles, GpuGroups, GpuAccumulation, GpuRaggedLoop,
                           GpuReduction, GpuSlotReduction>;
using CpuVariant = Variant<CpuRows, CpuNarrowRows, CpuScalar, CpuRowWalks, CpuStrips, CpuPickedRows,
                           CpuTiles, CpuGroups, CpuRunReduction, CpuColumnReduction>;

// A plan lists the fastest variant first. A map's last variant takes any call. So does a
// reduction's last but one, and its last combines partial results.
constexpr size_t mostVariants = 16;

struct GpuPlan {
    int groupSize = 0; ///< Of a reduction. A power of two.
    /// The entry points take the argument block's address, since it is too large for a parameter.
    bool argumentsInMemory = false;
    std::vector<GpuVariant> variants{};
};

struct CpuPlan {
    std::vector<CpuVariant> variants;
    uint64_t stackBytes = 0; ///< Enough for any of them.
};

} // namespace brook::module
