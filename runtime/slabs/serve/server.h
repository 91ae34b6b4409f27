// Carries out the commands for the workers of one process.
#pragma once

#include "kernel/loaded_module.h"
#include "slabs/serve/exchange.h"
#include "slabs/serve/worker.h"

#include <deque>

namespace brook::runtime::slabs {

class Server {
public:
    /// It has a worker for each device. Without MPI, it is rank 0.
    Server(const Devices& devices, const Mpi* mpi);

    /// In the program's process, which needs no modules. Gives the kernel's number.
    int add(LoadedKernel& kernel);
    Memory memoryOf(int worker, BlockId block) const { return workers_[worker].memoryOf(block); }
    void carryOut(const Command& command);
    /// Waits for the transfers to and from other ranks.
    void settle() { exchange_.wait(); }

private:
    void on(const Hold& hold) { workers_[hold.worker].hold(hold); }
    void on(const Drop& drop);
    void on(const Fill& fill);
    void on(const Transfer& transfer);
    void on(const LoadModule& load);
    void on(const LoadKernel& load);
    void on(const Control& control);
    void on(const Task& task);

    void copyHere(const Transfer& transfer);
    void finishLanes();

    const Mpi* mpi_;
    int rank_;
    std::deque<Worker> workers_;
    Exchange exchange_;
    std::vector<LoadedModule*> modules_;
    std::vector<LoadedKernel*> kernels_;
    bool areLanesBusy_ = false;
};

} // namespace brook::runtime::slabs
