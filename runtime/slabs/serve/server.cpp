#include "slabs/serve/server.h"

#include "slabs/serve/run_task.h"

namespace brook::runtime::slabs {

Server::Server(const Devices& devices, const Mpi* mpi)
    : mpi_(mpi), rank_(mpi ? mpi->rank() : 0), exchange_(mpi) {
    for (Device* device : devices) workers_.emplace_back(*device);
}

int Server::add(LoadedKernel& kernel) {
    kernels_.push_back(&kernel);
    return static_cast<int>(kernels_.size()) - 1;
}

void Server::carryOut(const Command& command) {
    std::visit([&](const auto& each) { on(each); }, command);
}

void Server::on(const Drop& drop) {
    settle();
    finishLanes();
    workers_[drop.worker].drop(drop.block);
}

void Server::on(const Fill& fill) {
    settle();
    workers_[fill.worker].fill(fill);
}

void Server::on(const Transfer& transfer) {
    if (transfer.to.rank == transfer.from.rank) return copyHere(transfer);
    finishLanes();
    const bool receives = transfer.to.rank == rank_;
    const Place& own = receives ? transfer.to : transfer.from;
    Worker& worker = workers_[own.worker];
    exchange_.start((receives ? transfer.from : transfer.to).rank,
                    {&worker.device(), worker.rowsOf(own), static_cast<size_t>(transfer.rowBytes),
                     static_cast<size_t>(transfer.rowCount), receives});
}

void Server::copyHere(const Transfer& transfer) {
    settle();
    Worker& target = workers_[transfer.to.worker];
    Worker& source = workers_[transfer.from.worker];
    const Rows to = target.rowsOf(transfer.to);
    const Rows from = source.rowsOf(transfer.from);
    const auto rowBytes = static_cast<size_t>(transfer.rowBytes);
    const auto rowCount = static_cast<size_t>(transfer.rowCount);
    Device& device = (to.isOnHost && !from.isOnHost ? source : target).device();
    if (transfer.lane != noLane && rowCount == 1 && to.isOnHost != from.isOnHost) {
        (to.isOnHost ? target : source)
            .pin((to.isOnHost ? transfer.to : transfer.from).block, device);
        areLanesBusy_ = true;
        return device.copyInLane(transfer.lane, to, from, rowBytes);
    }
    finishLanes();
    if (to.isOnHost || from.isOnHost || &source.device() == &device)
        return device.copy(to, from, rowBytes, rowCount);
    if (rowCount == 1 && device.copyFromPeer(to, source.device(), from, rowBytes)) return;
    const auto staged = std::make_unique_for_overwrite<char[]>(rowBytes * rowCount);
    const Rows between{staged.get(), 0, rowBytes, true};
    source.device().copy(between, from, rowBytes, rowCount);
    device.copy(to, between, rowBytes, rowCount);
}

void Server::finishLanes() {
    if (!std::exchange(areLanesBusy_, false)) return;
    for (Worker& worker : workers_) worker.device().finishLanes();
}

void Server::on(const LoadModule& load) {
    modules_.push_back(&LoadedModule::fromBytes(load.bytes, "a module from rank 0"));
}

void Server::on(const LoadKernel& load) {
    add(LoadedKernel::of(modules_.at(load.module)->kernels()[load.index]));
}

void Server::on(const Control& control) {
    settle();
    Device& device = workers_[control.worker].device();
    if (control.kind == Control::JoinLane) return device.joinLane(control.lane);
    finishLanes();
    if (control.kind == Control::Finish) device.finish();
    if (rank_ != 0 && control.kind == Control::Finish) mpi_->sendMessage(0, "");
    if (rank_ != 0 && control.kind == Control::MeasureBandwidth)
        mpi_->sendMessage(0, concat(device.bandwidth()));
}

void Server::on(const Task& task) {
    settle();
    runTask(task, workers_[task.worker], kernels_);
}

} // namespace brook::runtime::slabs
