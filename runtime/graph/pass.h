// Queued calls that run together, in one pass over memory.
#pragma once

#include "graph/queued_call.h"

namespace brook::runtime {
class ArgumentBlock;
}

namespace brook::runtime::fusion {

struct Member {
    QueuedCall* call = nullptr;
    /// If it runs at the gathers of later members, and not at the positions of the pass: their
    /// subscripts, and how many of them one position makes.
    int gatherRank = 0;
    int64_t repeats = 1;
    uint32_t storedBits = 0; ///< By parameter.
    bool isSibling = false;  ///< The root does not need it. It only reads the same streams.

    bool stores(int parameter) const { return (storedBits >> parameter & 1) != 0; }
};

struct Pass {
    std::vector<Member> members;  ///< In the order of their calls.
    QueuedCall* root = nullptr;   ///< The call that is needed. The pass has its shape.
    codegen::LaunchHeader header; ///< If the root is a reduction.

    bool isReduction() const { return root->kernel.traits.isReduction; }
    /// -1 if it is no member.
    int indexOf(const QueuedCall* call) const;
    /// Whether the member runs once for each of its own positions.
    bool isInStep(const Member& member) const {
        return member.gatherRank == 0 && member.call->hasShapeOf(*root);
    }
    /// How many of the members' parameters read this.
    int readersOf(const Storage& storage) const;
    size_t bytesNotStored() const;
    /// "a + b + c"
    std::string name() const;
    observe::Work describe() const;

    /// Gives each stored output its `outputMemory`. Throws OutOfMemory.
    void provideMemory();
    /// Launches a map into that memory. A pass that fails stays queued, and is tried again.
    void launch(ArgumentBlock& block) const;
    /// Throws if a launch that failed may have written over an input.
    void requireInputs() const;
    /// After the pass has run.
    void markStored();
};

enum class Outcome : uint8_t { Ran, NotYet, Never };

/// A way to run a pass of several members.
class Runner {
public:
    struct Result {
        Outcome outcome = Outcome::Ran;
        const char* why = nullptr;
    };

    virtual ~Runner() = default;
    virtual Result run(Pass& pass) = 0;
};

/// Runs a pass of one member.
void runAlone(Pass& pass, Device& device);

} // namespace brook::runtime::fusion
