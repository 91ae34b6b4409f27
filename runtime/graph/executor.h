// The ways to run a group. They are called without the graph's lock, by any number of threads.
#pragma once

#include "graph/planes.h"
#include "passes/halos.h"

namespace brook::runtime::graph {

enum class Outcome : uint8_t { Ran, NotYet, Never };

/// Runs groups of several members.
class Executor {
public:
    struct Result {
        Outcome outcome = Outcome::Ran;
        const char* why = nullptr; ///< If it did not run.
    };

    virtual ~Executor() = default;
    virtual Result run(const Group& group) = 0;
    /// How often its tiles would compute each position, on average. Empty if it has no such tiles.
    virtual std::optional<double> repeatsOf(const passes::StencilChain& chain) const = 0;
};

/// Compiles one kernel for each kind of group.
std::unique_ptr<Executor> makeKernelExecutor(Device& device, Twins& twins);
/// Calls the members' own CPU code, on blocks that fit the cache.
std::unique_ptr<Executor> makeBlockExecutor(Device& device);

/// Whichever of the two suits the device.
inline std::unique_ptr<Executor> makeExecutor(Device& device, Twins& twins) {
    return device.hasCompiler() ? makeKernelExecutor(device, twins) : makeBlockExecutor(device);
}

/// Runs a group of one member.
void runAlone(const Group& group, Device& device, Twins& twins);

} // namespace brook::runtime::graph
