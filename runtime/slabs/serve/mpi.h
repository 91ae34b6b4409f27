// The few functions of MPI that ranks need, from a library that is opened at run time. It may have
// the binary interface of Open MPI, that of MPICH, or the standard one of MPI 5.
#pragma once

#include "slabs/serve/launcher.h"

#include <cstdint>

namespace brook::runtime::slabs {

/// One thread at a time may use it. If a function of MPI fails, the library ends the job.
class Mpi {
public:
    /// An int or a pointer. Either is passed in the same way.
    using Handle = uintptr_t;
    using Request = Handle;

    /// Joins the job. Throws Failure if there is no library, or if it does not suit the launcher.
    explicit Mpi(const Launcher& launcher);

    int rank() const { return rank_; }
    int rankCount() const { return rankCount_; }

    // Both sides must name the same number of bytes, which fits an int.
    Request startSending(int rank, const void* data, int64_t bytes) const;
    Request startReceiving(int rank, void* data, int64_t bytes) const;
    void wait(Request& request) const { poll(request, false); }

    // Messages have any length, and keep their order apart from the data above.
    void sendMessage(int rank, std::string_view message) const;
    /// After a while, it waits without taking a core.
    std::string receiveMessage(int rank) const;

    void leave() const { finalize_(); }
    /// Prints an error, and ends every rank.
    [[noreturn]] void endJob(const std::string& why) const;

private:
    void poll(Request& request, bool maySleep) const;

    bool isCrowded_; ///< The node has more ranks than cores.
    int (*send_)(const void*, int, Handle, int, int, Handle, Request*) = nullptr;
    int (*receive_)(void*, int, Handle, int, int, Handle, Request*) = nullptr;
    int (*test_)(Request*, int*, Handle) = nullptr;
    int (*abort_)(Handle, int) = nullptr;
    int (*finalize_)() = nullptr;
    Handle world_ = 0;
    Handle byte_ = 0;
    Handle noStatus_ = 0;
    int rank_ = 0;
    int rankCount_ = 1;
};

} // namespace brook::runtime::slabs
