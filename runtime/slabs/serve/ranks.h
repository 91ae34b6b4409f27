// The life of a rank.
//
// Note: who is rank 0
// brrun starts the program on rank 0, and leaves a ticket in a pipe. The first process that takes
// the ticket joins the job, and any other runs alone. If the ticket is still there when the program
// has ended, brrun takes it, since the other ranks are waiting to be told that all is done.
#pragma once

#include "slabs/serve/commands.h"
#include "slabs/serve/mpi.h"

namespace brook::runtime::slabs {

/// The job, as rank 0 sees it. At exit, it dismisses the other ranks.
struct Ranks {
    Mpi mpi;
    std::vector<DeviceFacts> others{}; ///< From rank 1 on.
    std::mutex mutex{};                ///< For whoever uses MPI.
    bool areDismissed = false;
    pid_t process = 0;

    /// Null unless this process is the one to be rank 0. Throws Failure.
    static Ranks* join();
};

/// Leaves the ticket for this process and its children.
void leaveTicket();

/// Ranks on one node take its GPUs in turn. Throws Failure.
Device& deviceOfRank(const Launcher& launcher);

/// For a rank above 0. It returns when the program has ended. A failure ends the job.
void serve(const Launcher& launcher);

} // namespace brook::runtime::slabs
