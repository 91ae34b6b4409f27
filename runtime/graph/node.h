// A map or a reduction that has been checked, and runs when something needs its outputs.
#pragma once

#include "graph/value.h"
#include "launch/call.h"
#include "launch/space.h"

#include <algorithm>
#include <list>

namespace brook::runtime::graph {

/// The cell of each parameter of a call, or null for a constant.
using Cells = std::span<Cell* const>;

/// What one parameter is given.
struct Binding {
    Box box;
    std::shared_ptr<Value> read;    ///< For an output, its old value if the kernel reads that.
    std::shared_ptr<Value> written; ///< Until it is stored, or nothing can read it any more.
    size_t constant = 0;            ///< Where a constant starts in the node's `constants`.
    /// The output is likely to be wanted more than once.
    bool isKept = false;
    /// It is likely to be wanted twice, and costs less to compute again than to store.
    bool isRecomputed = false;
    /// While the node runs: an input whose last use this is, and whose memory the output takes.
    Value* donor = nullptr;
    /// While it runs: the twin that takes this stream in planes, if one does.
    std::pair<Twin*, Conversions*> planes{};
    bool isShared = false; ///< Other code may change its memory.

    /// Of what it reads, if that is pending.
    Node* producer() const { return read ? read->producer : nullptr; }
    bool readsWhole() const { return box.count() == read->elementCount; }
    bool readsSameAs(const Binding& other) const { return read == other.read && box == other.box; }
    Memory inputMemory() const {
        return (planes.first ? read->planes.buffer : read->buffer).memory();
    }
    Memory outputMemory() const { return (donor ? *donor : *written).buffer.memory(); }
};

struct Node {
    /// Takes the values that the call reads. `positions` has the shape that it runs over.
    Node(const Call& call, Cells cells, const Box& positions, int64_t number,
         std::pmr::memory_resource* memory);
    /// One that is in no graph, and whose bindings the caller fills in.
    Node(LoadedKernel& kernel, int rank, const Extents& extents)
        : kernel(kernel), rank(rank), extents(extents), number(0),
          bindings(kernel.ir.parameters.size()) {}
    Node(const Node&) = delete;
    ~Node();

    LoadedKernel& kernel;
    const int rank;
    const Extents extents;
    const int64_t number; ///< Later calls have higher ones.
    std::pmr::vector<Binding> bindings;
    std::pmr::vector<std::byte> constants;
    /// How a reduction cuts its positions into blocks.
    std::optional<codegen::LaunchHeader> blocks;
    /// If its positions are shared out among several devices: those that run here.
    std::optional<Positions> slab;

    /// Null if it cannot run in tiles.
    const analysis::Stencil* stencil = nullptr;
    bool keepsRows = false;        ///< It is a reduction that can run row by row with its readers.
    bool followsGather = false;    ///< It, or a node that it reads, gathered from a pending value.
    bool followsReduction = false; ///< The same for reading a pending reduction that keeps rows.
    // After a group that it was in could not run, or should not.
    const char* whyNoProducers = nullptr; ///< It was the root, and is now to run alone.
    const char* whyNoTiles = nullptr;
    const char* whyNoBands = nullptr;

    int depth = 1;          ///< Of the longest chain of nodes that it ends.
    bool isArriving = true; ///< The program is still inside this call.
    bool isRunning = false; ///< A thread is running it, outside the lock.
    bool hasRun = false;    ///< It stays only in case an output that was not stored is read.
    /// A launch with it has failed, so it is run again only when its outputs are needed.
    bool isSetAside = false;

    const ir::Parameter& parameter(int index) const { return kernel.ir.parameters[index]; }
    int parameterCount() const { return static_cast<int>(bindings.size()); }
    int64_t positionCount() const { return codegen::productOf(extents); }
    /// Why the kernel is never inlined into another, or null.
    const char* whyAlone() const { return kernel.profile.costs().whyAlone; }
    /// It has yet to run, and any thread may run it.
    bool isWaiting() const { return !hasRun && !isArriving && !isRunning && !isSetAside; }
    template <typename Shaped> bool hasShapeOf(const Shaped& other) const {
        return rank == other.rank && extents == other.extents;
    }
    bool reads(const Value& value) const {
        return std::ranges::any_of(bindings,
                                   [&](const Binding& each) { return each.read.get() == &value; });
    }
    Space space() const { return {rank, extents, {}, extents}; }
    /// Those that run.
    Positions positions() const {
        return slab     ? *slab
               : blocks ? Positions::ofReduction(rank, *blocks)
                        : Positions::ofMap(space());
    }

    /// Makes `value` the pending output of this parameter.
    void produce(int index, std::shared_ptr<Value> value);
    void bindAll(Call& call);
};

/// A parameter of a launch, and the node's parameter that it stands for.
struct Operand {
    Node* node;
    int parameter;
    ir::ParameterKind kind = node->parameter(parameter).kind;
    int rank = 0;
    /// It is a scatter array for partial results, in the place of a reduction's result.
    bool isPartials = false;

    Binding& binding() const { return node->bindings[parameter]; }
    const ir::Element& element() const { return node->parameter(parameter).element; }
    bool isWritten() const {
        return kind == ir::ParameterKind::Output || kind == ir::ParameterKind::Result ||
               kind == ir::ParameterKind::Scatter;
    }

    /// Null for a constant, and for an output that nothing can read.
    Memory memory() const;
    void bind(Call& call, int target, Memory memory) const;
};

/// In the order of their calls.
using Nodes = std::pmr::list<Node>;

} // namespace brook::runtime::graph
