// A device's graph of values. It holds light maps back until their results are needed, so that
// they can run together, and gives every other operation memory that is safe to use.
//
// Note: values
//
// 1. A stream is a cell, which points to a value. A node reads values, and never cells.
// 2. A value that a node reads does not change. A write to its stream points the cell to a new
//    value, so nodes may run in any order in which producers come before their readers.
// 3. A value that only its cell holds is written in place. A call that runs at once on such values
//    becomes no node, and takes no lock.
// 4. A pending value keeps its producer in the graph, and that keeps its own inputs. This holds
//    after the producer has run, if the value was not stored, in case it is read after all.
// 5. A write to a domain leaves the stream's memory where it is, and the old value gets a copy. So
//    threads may write different domains of one stream.
//
// Note: shared memory
//
// A cell whose memory other code can reach is pinned, and no call on it is held. A FusionScope
// unpins it for a while. Its values then come and go as any others do, but that memory, its home,
// never passes to another cell. Pinning it again runs every node that could still read the memory,
// and copies the cell's value home if it has ended up elsewhere.
//
// Note: the order of locks
//
// A thread takes them in this order, and may skip any:
//
//   ForkGuard, the graph, a StickyError, a value's planes, the memory pool, a device's own, the
//   uncollected failures
//
// The graph's lock is for planning. It is released while a kernel runs or compiles, and while a
// stream is allocated, zeroed or copied; `Node::isRunning` and `Value::isBusy` then keep other
// threads away, and only a thread that needs that very node or value waits. A running group never
// waits for the graph. The lock of a kernel's code is taken without the graph's, and holds up only
// the threads that need code of the same kernel. A device waits for its kernels without its lock.
#pragma once

#include "base/options.h"
#include "graph/admission.h"
#include "graph/scheduler.h"

namespace brook::runtime::graph {

/// A `box` is the part of a cell that the caller uses.
class Graph {
public:
    Graph(Device& device, std::unique_ptr<Executor> executor)
        : device_(device), scheduler_(device, std::move(executor)) {}
    /// It lasts as long as the process. A compound device gives its own executor in the first call.
    static Graph& of(Device& device, std::unique_ptr<Executor> executor = nullptr);

    bool fuses() const {
        return fusionOptions().isOn && device_.fusionMethod() != FusionMethod::None;
    }

    /// Takes a map as a node, unless it is better run at once.
    bool hold(Call& call, Cells cells, const Space& space);
    /// The same for a reduction into a stream that none of its inputs overlaps.
    bool holdReduction(Call& call, Cells cells, const codegen::LaunchHeader& blocks);
    /// Runs a reduction along with the nodes that compute or reduce its inputs, if there are any.
    /// Its result must be bound to memory.
    bool reduce(Call& call, Cells cells, const codegen::LaunchHeader& blocks);

    /// The cell's memory, with its value in it.
    Memory read(Cell& cell, const Box& box) {
        return isSettled(cell, box) ? use(*cell.value) : prepare(cell, box, false);
    }
    /// The same, and no node reads that memory.
    Memory change(Cell& cell, const Box& box) {
        return isSettled(cell, box) && cell.value->readers == 0 ? useToChange(*cell.value)
                                                                : prepare(cell, box, true);
    }
    /// Memory for all of the cell's next value; or none, if its present memory may be overwritten.
    Buffer roomToReplace(Cell& cell, const Box& box) {
        return !cell.value->isInGraph() && cell.value->buffer.memory() ? Buffer()
                                                                       : findRoom(cell, box);
    }
    /// Gives the cell the value that is now in `room`, which may get the old memory in exchange.
    void replace(Cell& cell, Buffer& room);
    /// Before the cell is destroyed.
    void release(Cell& cell);

    /// The cell must be ready, in borrowed memory.
    void unpin(Cell& cell);
    void pinAgain(Cell& cell);

    Value::State stateOf(const Cell& cell);
    /// Throws the failure of that.
    void storeIfPending(Cell& cell, const Box& box);
    /// Runs the node that the cell waits for, if there is one. A failure goes to the cell.
    void compute(Cell& cell);
    /// Computes the outputs that nothing has read. Throws the first failure, after trying them all.
    void startAll();
    /// The same, and waits for the device.
    void finish();

private:
    class Arrival;
    class Busy;

    /// Whether it is ready, and no other thread can be pointing the cell elsewhere.
    static bool isSettled(const Cell& cell, const Box& box) {
        return (cell.isWhole(box) || cell.isPinned) && cell.value->state == Value::State::Ready;
    }
    static Memory use(Value& value) {
        value.noteUse();
        return value.buffer.memory();
    }

    static Memory useToChange(Value& value) {
        if (value.planes.buffer.memory()) value.planes.buffer = {};
        return use(value);
    }

    const char* add(const Call& call, Cells cells, const Space& space,
                    const analysis::Stencil* stencil,
                    const std::optional<codegen::LaunchHeader>& blocks = {});
    Memory prepare(Cell& cell, const Box& box, bool willChange);
    Buffer findRoom(Cell& cell, const Box& box);
    void store(Lock& lock, Value& value, const Box& box);
    void makeStructs(Lock& lock, Value& value, const Box& box);
    void fillWithZeros(Lock& lock, Value& value, const Box& box);
    void giveReadersCopy(Lock& lock, Cell& cell, const Box& box);
    Buffer allocate(Lock& lock, const Value& value, const Box& box);

    void runIfUnread(Lock& lock, const Value& overwritten);
    void storeIfState(Lock& lock, const Node& update, const Value& output);
    const char* whyStoredFirst(const Node& node, int parameter);
    void storeInputsOf(Lock& lock, Node& node);

    Device& device_;
    Admission admission_;
    Scheduler scheduler_;
};

} // namespace brook::runtime::graph
