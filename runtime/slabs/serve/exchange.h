// The transfers to and from other ranks that are under way.
#pragma once

#include "device/device.h"
#include "slabs/serve/mpi.h"

namespace brook::runtime::slabs {

class Exchange {
public:
    /// This rank's side of a transfer.
    struct Side {
        Device* device = nullptr;
        Rows rows;
        size_t rowBytes = 0;
        size_t rowCount = 1;
        bool receives = false;

        size_t end() const { return rows.offset + (rowCount - 1) * rows.pitch + rowBytes; }
    };

    explicit Exchange(const Mpi* mpi) : mpi_(mpi) {}

    /// It first waits for the others, if one of them is in its way.
    void start(int otherRank, const Side& side);
    void wait();

private:
    struct Pending {
        Side side;
        Mpi::Request request = 0;
        /// MPI sees only the host's memory, and rows with no gaps.
        std::unique_ptr<char[]> staged{};
    };

    const Mpi* mpi_;
    std::vector<Pending> pending_;
    size_t stagedBytes_ = 0;
};

} // namespace brook::runtime::slabs
