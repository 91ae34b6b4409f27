// Keeps a device's nodes, and runs them: it plans a group under the lock, and runs it outside.
//
// Note: whose failure it is
//
// A group that fails stays in the graph. If the operation in hand needs its outputs, that operation
// fails. But nodes also run for reasons of the graph's own, such as being full. Their failures go
// to their own outputs and to what is pending on those, and the operation goes on.
#pragma once

#include "graph/choices.h"

#include <condition_variable>
#include <mutex>

namespace brook::runtime::graph {

/// The graph's lock, held. A function that takes one by reference may release it for a while, after
/// which other threads may have run or dropped any node but the caller's arriving one.
using Lock = std::unique_lock<std::mutex>;

/// Releases the lock while it lives.
class Unlocked {
public:
    explicit Unlocked(Lock& lock) : lock_(lock) { lock.unlock(); }
    Unlocked(const Unlocked&) = delete;
    ~Unlocked() { lock_.lock(); }

private:
    Lock& lock_;
};

/// Why a node is run, which decides where its failure goes.
enum class Need : uint8_t {
    Now,   ///< The operation in hand needs it, so the failure is thrown.
    Later, ///< The failure goes to the streams that are pending on it.
    Maybe, ///< The same, but a lack of memory is no failure, since nothing may ever read it.
};

/// Every function but `lock` needs the lock.
class Scheduler {
public:
    /// With no executor, it takes the one that suits the device.
    Scheduler(Device& device, std::unique_ptr<Executor> executor);

    Lock lock() { return Lock(mutex_); }
    /// Until another thread has finished with a node or a value.
    void wait(Lock& lock) { progress_.wait(lock); }
    void wake() { progress_.notify_all(); }

    /// Adds a node, which no other thread touches while it is arriving.
    Node& add(const Call& call, Cells cells, const Box& positions);
    /// Runs old nodes until there is room for another. Gives false if none can run.
    bool makeRoom(Lock& lock);
    /// Whether the node was already there, before the latest call, when a group last ran.
    bool hasSatOut(const Node& node) const { return node.number + 1 < nodesAtLastRun_; }
    /// Whether a running node reads it.
    bool isBeingRead(const Value& value) const;
    /// Forgets the nodes whose outputs nothing can read any more.
    void dropDeadNodes();
    /// The oldest pending value that the program can name and that is wanted, or null.
    Value* findOutput(bool (*isWanted)(const Value&)) const;

    /// One step towards storing the node's outputs: runs it, runs an earlier node that is in its
    /// way, or waits for the thread that is doing so. Gives the failure that it did not throw.
    std::optional<Failure> advance(Lock& lock, Node& node, Need need);
    /// Runs one held reduction that reads the value. Gives false if there is none.
    bool runReductionOf(Lock& lock, const Value& value);
    /// Stores every output that the program can name, and that involves memory of other code.
    void detachFromSharedMemory(Lock& lock);
    /// Fails the values in this memory that nodes still read.
    void failValuesIn(Memory memory);

    /// Stores old outputs while the values that only nodes can reach take too much memory.
    void limitKeptMemory(Lock& lock);
    /// Stores one old output, if that may free such values.
    bool freeKeptMemory(Lock& lock);

private:
    class Claim;
    struct KeptMemory {
        size_t bytes = 0;      ///< Of values that only nodes can reach.
        size_t savedBytes = 0; ///< Of the program's streams that have none.
    };

    /// Plans the group of `root`. Gives a node that must be stored, or has to finish, before that.
    /// A doubtful group gets a `choice`.
    Node* plan(Group& group, Node& root, std::shared_ptr<Choice>& choice);
    Node* reductionToJoin(const Node& map);
    Node* lastUserOfSharedMemory();
    std::optional<Failure> step(Lock& lock, Node& node, Need need, bool mayRace);
    std::optional<Failure> race(Lock& lock, const Group& group, Need need, Choice& choice);
    Outcome run(Lock& lock, Group& group);
    void runOneByOne(Lock& lock, Group& group);
    template <typename Launch>
    void launchUnlocked(Lock& lock, const Group& group, const Launch& launch);
    /// Gives whether there were any outside the group.
    bool releaseUnfilledBuffers(const Group& group);
    /// Records the exception in flight as the failure of this node and of all that read it.
    Failure failWithReaders(const Node& root);
    KeptMemory keptMemory() const;
    bool storeOldestOutput(Lock& lock);

    Device& device_;
    Twins twins_{device_};
    std::unique_ptr<Executor> executor_;
    Choices choices_{*executor_};
    std::mutex mutex_;
    std::condition_variable progress_;
    std::pmr::unsynchronized_pool_resource memory_;
    Nodes nodes_{&memory_};
    int64_t nodeCount_ = 0; ///< How many have ever been added.
    int64_t nodesAtLastRun_ = 0;
};

} // namespace brook::runtime::graph
