// What a stream holds.
#pragma once

#include "device/device.h"
#include "graph/sticky_error.h"
#include "launch/box.h"

namespace brook::runtime::graph {

struct Cell;
struct Conversions;
struct Node;
struct Twin;

/// A value's second layout. See the Note in planes.h.
struct Planes {
    Buffer buffer; ///< None, unless it holds the value.
    // Of a planar value.
    Twin* maker = nullptr;
    Conversions* conversions = nullptr;
    std::mutex mutex; ///< Held while either layout is made from the other.
};

/// A stream's elements at one point of the program. See the Note on values in graph.h.
struct Value {
    enum class State : uint8_t {
        Zero,    ///< Nothing has written it. It is filled with zeros only if it is read.
        Pending, ///< Its producer would compute it.
        Ready,
        Planar, ///< Only its planes hold it.
        Failed, ///< It gave its memory to an update in place, which was interrupted.
    };

    /// Its cell is `named`, which must then point to it.
    explicit Value(Cell& named);
    Value(size_t elementBytes, int64_t elementCount)
        : elementBytes(elementBytes), elementCount(elementCount) {}

    const size_t elementBytes;
    const int64_t elementCount;
    std::atomic<State> state = State::Zero;
    /// A value that is not ready may have none, or only keep one for when it is.
    Buffer buffer;
    Planes planes;
    /// How many parameters of nodes read it.
    std::atomic<int> readers = 0;
    /// Its producer is a reduction that keeps rows, or was pending on one.
    std::atomic<bool> followsReduction = false;

    // These are under the graph's lock.
    Cell* cell = nullptr; ///< Null once the program can no longer name it.
    Node* producer = nullptr;
    int parameter = 0;   ///< The output of the producer that it is.
    bool isBusy = false; ///< A thread is filling it with zeros, or copying it.
    /// How many of its uses, up to three, were fused reductions, which could have computed it.
    int usesInReductions = 0;

    size_t bytes() const { return elementCount * elementBytes; }
    bool isStored() const {
        const State now = state;
        return now == State::Ready || now == State::Planar;
    }
    bool isInGraph() const { return state == State::Pending || readers > 0; }

    /// How many launches have wanted it, up to three. It only guides guesses, so it may miss some.
    int uses() const { return uses_; }
    void noteUse() {
        if (uses_ < 3) uses_.store(uses_ + 1, std::memory_order_relaxed);
    }
    void forgetUses() { uses_.store(0, std::memory_order_relaxed); }

private:
    std::atomic<int> uses_ = 0;
};

/// What the graph knows of a stream.
struct Cell {
    Cell(size_t elementBytes, int64_t elementCount)
        : elementBytes(elementBytes), elementCount(elementCount),
          value(std::make_shared<Value>(*this)) {}

    const size_t elementBytes;
    const int64_t elementCount;
    std::shared_ptr<Value> value;
    /// It outlasts the value, since `error()` still tells of a failure after the next write.
    StickyError error;
    /// Its memory is also used behind the graph's back, so no call on it is ever held.
    std::atomic<bool> isPinned = false;
    /// While such a cell is not pinned: that memory. See the Note on shared memory in graph.h.
    Memory home = nullptr;

    size_t bytes() const { return elementCount * elementBytes; }
    bool isWhole(const Box& box) const { return box.count() == elementCount; }
};

inline Value::Value(Cell& named) : Value(named.elementBytes, named.elementCount) { cell = &named; }

/// Memory for a whole value. Throws OutOfMemory, with a message that gives the shape of `box`.
Buffer takeBuffer(Device& device, const Value& value, const Box& box);
[[noreturn]] void refuseMemory(const Device& device, const Value& value, const Box& box,
                               std::string_view cause);

} // namespace brook::runtime::graph
