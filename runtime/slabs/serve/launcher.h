// What the program that started an MPI job says of it, in the environment.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace brook::runtime::slabs {

struct Launcher {
    std::string name;
    /// The MPI libraries that may belong to it. With another, each rank would be a job of its own.
    std::vector<std::string> libraries;
    int rank = 0;
    int rankCount = 1;
    // Among the ranks of this node.
    int localRank = 0;
    int localCount = 1;

    /// Nothing outside a job.
    static std::optional<Launcher> ofProcess();
};

/// "rank 3 on node17"
std::string describeRank(int rank);

} // namespace brook::runtime::slabs
