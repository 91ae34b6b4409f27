// Holds a device's light maps back until their results are needed, so that they can run together.
//
// An output that was computed but not stored keeps its call in the queue, and that keeps the call's
// inputs, in case the output is read after all.
//
// Note: whose failure it is
//
// A pass that fails stays queued. If the operation in hand needs its outputs, that operation fails.
// But the queue also runs calls for reasons of its own, such as being full. Their failures go to
// their own outputs and to what is queued to be computed from those, and the operation goes on.
#pragma once

#include "base/options.h"
#include "graph/pass_planner.h"

namespace brook::runtime::fusion {

/// Only the program's own calls are held back, and those of an operation that raises this.
inline thread_local int depthOfHeldCalls = 1;

class Queue {
public:
    explicit Queue(Device& device) : device_(device) {}

    bool isOn() const {
        return fusionOptions().isOn && device_.fusionMethod() != FusionMethod::None;
    }

    /// Takes a map, unless it is better run at once.
    bool hold(Call& call, const Space& space);
    /// Runs a reduction along with the calls that compute its inputs, if there are any.
    bool reduce(Call& call, const codegen::LaunchHeader& header);

    /// The slow part of View::prepare.
    void prepare(const View& view, Use use);
    /// Runs the call that the stream waits for, if there is one. A failure goes to the stream.
    void compute(Storage& storage);
    /// Computes the outputs that nothing has read. Throws the first failure, after trying them all.
    void storeResults();
    /// Forgets the calls whose outputs nothing can read any more.
    void dropDeadCalls();

private:
    class Arrival;

    const char* whyNotHeld(const Call& call, const Space& space);
    bool makeRoom();
    void storeIfState(const QueuedCall& update, Storage& output);
    void storeInputsOf(QueuedCall& call);
    void takeOutput(QueuedCall& call, int parameter, const View& view);

    void store(Storage& storage);
    /// Stores the outputs of this call, or of an earlier one that is in its way.
    void advance(QueuedCall& call);
    /// The same for a call that the operation in hand does not need. Gives its failure, if any.
    std::optional<Failure> advanceAside(QueuedCall& call);
    /// The same, but a lack of memory is no failure, since nothing may ever need these outputs.
    void advanceIfMemoryAllows(QueuedCall& call);
    /// Records the exception in flight as the failure of the pass in hand.
    Failure failPass();
    void runIfUnread(const Storage& overwritten);
    void releaseUnfilledBuffers();
    QueuedCall* obstacleTo(QueuedCall& call);
    Outcome runTogether();
    void runOneByOne();

    /// Leaves the storage blank. Calls that read its values keep them.
    void retire(Storage& storage);
    struct KeptMemory {
        size_t bytes = 0;      ///< Of values that only queued calls can reach.
        size_t savedBytes = 0; ///< Of the program's streams that have none.
    };
    KeptMemory memoryKept() const;
    void limitKeptMemory();
    bool storeOldestOutput();
    Buffer takeBuffer(const View& view);

    Device& device_;
    std::atomic<unsigned> smallCalls_ = 0;

    std::recursive_mutex mutex_;
    std::pmr::unsynchronized_pool_resource memory_;
    QueuedCalls calls_{&memory_};
    int64_t callCount_ = 0;
    int64_t callsAtLastPass_ = 0; ///< With the one that was arriving.
    Pass pass_;
    Pass single_;
    std::unique_ptr<Runner> runner_;
};

} // namespace brook::runtime::fusion
