// A call that has been checked, and waits until something needs its outputs. Its views stay true:
// before a stream changes, the queue moves the old values to a storage of their own.
#pragma once

#include "launch/space.h"

#include <algorithm>
#include <list>

namespace brook::runtime::fusion {

/// What one parameter is given.
struct Binding {
    View read;           ///< For an output, its old values if the kernel reads them.
    View written;        ///< Until it is stored, or nothing can read it any more.
    size_t constant = 0; ///< Its place in `constants`.
    /// The output is likely to be wanted more than once.
    bool isKept = false;
    /// For the pass in hand: an input whose last use this is, and whose memory the output takes.
    Storage* donor = nullptr;

    /// Of what it reads, if that is not stored.
    QueuedCall* producer() const { return read.storage ? read.storage->queue.producer : nullptr; }
    Memory outputMemory() const { return (donor ? *donor : *written.storage).buffer.memory(); }
};

struct QueuedCall {
    /// Takes what the call reads. `positions` is a view of its shape.
    QueuedCall(const Call& call, const View& positions, int64_t number,
               std::pmr::memory_resource* memory);
    QueuedCall(const QueuedCall&) = delete;
    ~QueuedCall();

    LoadedKernel& kernel;
    const int rank;
    const Extents extents;
    const int64_t number; ///< Later calls have higher ones.
    std::pmr::vector<Binding> bindings;
    std::pmr::vector<std::byte> constants;
    int depth = 1;          ///< Of the longest chain of queued calls that it ends.
    bool isArriving = true; ///< The program is still inside this call.
    bool hasRun = false;    ///< It stays only in case an output that was not stored is read.
    /// A pass with it has failed, so it is run again only when its outputs are needed.
    bool isSetAside = false;

    const ir::Parameter& parameter(int index) const { return kernel.ir.parameters[index]; }
    int parameterCount() const { return static_cast<int>(bindings.size()); }
    int64_t positionCount() const { return codegen::productOf(extents); }
    template <typename Shaped> bool hasShapeOf(const Shaped& other) const {
        return rank == other.rank && extents == other.extents;
    }
    bool reads(const Storage& storage) const {
        return std::ranges::any_of(
            bindings, [&](const Binding& each) { return each.read.storage.get() == &storage; });
    }
    Space space() const { return {rank, extents, {}, extents}; }

    /// Binds all but the outputs that nothing can read.
    void bind(Call& call) const;
};

using QueuedCalls = std::pmr::list<QueuedCall>;

} // namespace brook::runtime::fusion
