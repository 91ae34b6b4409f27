// What the process that runs the program tells the workers, each of which has one device. All of it
// is plain data, which crosses to other ranks as it is. A change must raise `protocol`.
//
// Note: the order of commands
// The program's process puts all commands in one order, and each process carries out its own in
// that order. A transfer between two processes is a command of both. It is only started at first,
// and waited for when a later command needs it. The earliest transfer that is not over has then
// been started by both sides, so no two processes can wait for each other.
#pragma once

#include "analysis/footprints.h"
#include "graph/group.h"

#include <variant>

namespace brook::runtime::slabs {

constexpr int protocol = 2;

using analysis::Footprint;
using analysis::Region;

/// Names the memory of a stream, of which each worker may hold some parts.
using BlockId = int64_t;
/// With this in a block's place, an offset is an address in the program's process.
constexpr BlockId hostAddress = 0;

/// Gives a worker's copy of a block memory for some bytes. The first one makes that copy.
struct Hold {
    int worker = 0;
    BlockId block = 0;
    int64_t blockBytes = 0;
    bool isSparse = false; ///< Otherwise all of the copy has memory.
    int64_t offset = 0;
    int64_t bytes = 0;
};

struct Drop {
    int worker = 0;
    BlockId block = 0;
};

/// Repeats a pattern.
struct Fill {
    int worker = 0;
    BlockId block = 0;
    int64_t offset = 0;
    int64_t bytes = 0;
    std::string pattern;
};

/// One side of a transfer.
struct Place {
    int rank = 0;
    int worker = 0;
    BlockId block = hostAddress;
    int64_t offset = 0;
    int64_t pitch = 0;
};

constexpr int noLane = -1;

struct Transfer {
    Place to;
    Place from;
    int64_t rowBytes = 0;
    int64_t rowCount = 1;
    int lane = noLane; ///< As in `Device::copyInLane`.
};

struct LoadModule {
    std::string bytes;
};

/// Modules and kernels are numbered in the order in which they are loaded.
struct LoadKernel {
    int module = 0;
    int index = 0;
};

struct Control {
    enum Kind : uint8_t {
        JoinLane,
        FinishLanes,
        // Another rank answers these two.
        Finish,
        MeasureBandwidth,
        End,
    };

    Kind kind = Finish;
    int worker = 0;
    int lane = noLane;
};

/// A stream that a task reads, or one that it computes.
struct Value {
    Box box;
    int64_t elementBytes = 0;
    BlockId block = 0;
};

/// What one parameter is given. A scatter array reads and writes one value.
struct Operand {
    int read = -1;
    int written = -1;
    int64_t constant = 0; ///< Where a constant starts in the stage's `constants`.
};

/// Of a whole call.
struct CallShape {
    int rank = 0;
    Extents extents{};
    // Of a reduction.
    Extents block{};
    Extents results{};

    bool isReduction() const { return results[0] > 0; }
    codegen::LaunchHeader blocks() const;
};

/// A stage's place in its group, as in `graph::Member`.
struct Role {
    uint32_t storedBits = 0;
    int gatherRank = 0;
    int64_t repeats = 1;
    bool isSibling = false;
    bool isPlaced = false;
    bool hasStencil = false;
    bool followsRoot = false; ///< It runs at the root's positions, and nowhere else.
};

/// The positions of a stage that fall to one worker.
struct Share {
    Region own;                    ///< No other worker's has any of these.
    std::vector<Region> regions{}; ///< Those that it stores or that later stages read.
    int64_t firstGroup = 0;
};

struct Stage {
    int kernel = 0;
    CallShape shape;
    std::vector<Operand> operands;
    std::string constants;
    Role role;
    Share share;
};

/// Values that make a subtree in each block of a reduction: see codegen/common/reduction_tree.h.
struct Run {
    int64_t start = 0;
    int64_t length = 0;
};

struct Fusion {
    bool isWanted = false; ///< Otherwise, or if the device declines, the stages run one by one.
    graph::Form form = graph::Form::Plain;
    int root = 0;
    graph::RowShape rows{};
};

/// A worker's part of a call, or of a group of them.
struct Task {
    int worker = 0;
    std::vector<Value> values{};
    std::vector<Stage> stages{};
    Fusion fusion{};
    /// If the cuts go through a reduction's blocks. The partial results of each run, and within
    /// that of each reduction, then go to `partials`, one after another.
    std::vector<Run> runs{};
    Place partials{};
};

using Command = std::variant<Hold, Drop, Fill, Transfer, LoadModule, LoadKernel, Control, Task>;

/// What the program's process needs to know of a worker's device.
struct DeviceFacts {
    std::string name;
    int64_t memoryBytes = 0;
    int64_t pageBytes = 0;
    FusionMethod method = FusionMethod::None;
    int poolThreads = 0;
    bool isGpu = false;
    int mostParameterBytes = 0;
    bool hasSlowPages = false;

    static DeviceFacts of(Device& device);
};

std::string toBytes(const std::vector<Command>& commands);
std::vector<Command> commandsIn(std::string_view bytes);
std::string toBytes(const DeviceFacts& facts);
DeviceFacts factsIn(std::string_view bytes);

/// The positions of a shape from number `first` up to `end`, in row-major order.
std::vector<Region> regionsBetween(const Extents& extents, int64_t first, int64_t end);
/// The part of a box that the region names.
Box partOf(const Box& box, const Region& region);

} // namespace brook::runtime::slabs
