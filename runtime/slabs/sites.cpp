#include "slabs/sites.h"

#include "base/options.h"
#include "device/back_ends.h"

namespace brook::runtime::slabs {
namespace {

/// A transfer may pass through a buffer on the host, and MPI counts in ints.
constexpr int64_t mostBytesInTransfer = int64_t{64} << 20;

Devices withHost(Devices devices) {
    devices.push_back(&chooseDevice("cpu", ""));
    return devices;
}

} // namespace

bool Site::isSparse(int64_t size) const {
    // Where pages cost speed, a block that takes little room is better held whole.
    const int64_t affordable = facts.hasSlowPages && !slabOptions().seed ? capacity / 16 : 64 << 10;
    return facts.pageBytes > 0 && size > std::max(2 * facts.pageBytes, affordable);
}

Sites::Sites(const Devices& devices, Ranks* ranks, double usableShare)
    : ranks_(ranks), server_(withHost(devices), ranks ? &ranks->mpi : nullptr),
      batches_(ranks ? ranks->mpi.rankCount() : 1) {
    for (int worker = 0; Device * device : withHost(devices)) {
        sites_.push_back(
            {ranks ? "rank 0" : concat("device ", worker, " (", device->backEnd(), ')'),
             DeviceFacts::of(*device), 0, worker, device});
        ++worker;
    }
    for (int rank = 1; rank < std::ssize(batches_); ++rank)
        sites_.insert(sites_.end() - 1, {concat("rank ", rank), ranks->others[rank - 1], rank});
    for (Site& site : sites_)
        site.capacity = std::llround(static_cast<double>(site.facts.memoryBytes) * usableShare);
    sites_.back().name = "the host";
    sites_.back().capacity = INT64_MAX;
    shareBySpeed();
}

// Most kernels go as fast as their device's memory.
void Sites::shareBySpeed() {
    const auto computing = std::span(sites_).first(host());
    std::vector<double> speeds(computing.size(), 1);
    if (std::ranges::any_of(
            computing, [&](const Site& each) { return each.facts.name != sites_[0].facts.name; })) {
        for (int site = 0; site < host(); ++site)
            if (!sites_[site].device) add(site, Control{Control::MeasureBandwidth});
        sendBatches();
        for (size_t index = 0; const Site& site : computing)
            speeds[index++] =
                std::max(1.0, static_cast<double>(
                                  site.device ? site.device->bandwidth()
                                              : std::stoll(ranks_->mpi.receiveMessage(site.rank))));
    }
    double total = 0;
    for (const double speed : speeds) total += speed;
    double before = 0;
    for (size_t index = 0; index < speeds.size(); ++index)
        sites_[index + 1].firstShare = (before += speeds[index]) / total;
}

void Sites::requireSound() const {
    if (!isSound())
        throw Failure(whyUnsound_.empty()
                          ? "the other ranks have ended, since the program is exiting"
                          : whyUnsound_);
}

int Sites::numberOf(LoadedKernel& kernel) {
    if (const auto known = kernels_.find(&kernel); known != kernels_.end()) return known->second;
    const auto tellOthers = [&](const Command& command) {
        for (std::vector<Command>& batch : std::span(batches_).subspan(1)) batch.push_back(command);
    };
    detail::FileImage& file = *kernel.image->file;
    if (ranks_ && !modules_.contains(&file)) {
        tellOthers(LoadModule{portableBytesOf(file)});
        modules_.emplace(&file, modules_.size());
    }
    if (ranks_) tellOthers(LoadKernel{modules_.at(&file), kernel.image->index});
    return kernels_[&kernel] = server_.add(kernel);
}

void Sites::hold(int site, Hold hold) {
    if (!sites_[site].device) return add(site, hold);
    hold.worker = sites_[site].worker;
    try {
        server_.carryOut(hold);
    } catch (const OutOfMemory& cause) {
        throw OutOfMemory(concat(sites_[site].name, " is out of memory (", cause.what(), ')'));
    }
}

void Sites::add(const Transfer& transfer) {
    const int64_t bytes = transfer.rowBytes * transfer.rowCount;
    if (bytes > mostBytesInTransfer && transfer.to.rank != transfer.from.rank) {
        Transfer first = transfer;
        Transfer second = transfer;
        const bool splitsRow = transfer.rowCount == 1;
        int64_t Transfer::* const count = splitsRow ? &Transfer::rowBytes : &Transfer::rowCount;
        first.*count /= 2;
        second.*count -= first.*count;
        for (Place* place : {&second.to, &second.from})
            place->offset += first.*count * (splitsRow ? 1 : place->pitch);
        add(first);
        return add(second);
    }
    batches_[transfer.to.rank].emplace_back(transfer);
    if (transfer.from.rank != transfer.to.rank) batches_[transfer.from.rank].emplace_back(transfer);
    if (transfer.from.rank != transfer.to.rank || transfer.from.worker != transfer.to.worker)
        bytesSent_ += bytes;
}

void Sites::sendBatches() {
    for (int rank = 1; rank < std::ssize(batches_); ++rank) {
        if (batches_[rank].empty()) continue;
        ranks_->mpi.sendMessage(rank, toBytes(batches_[rank]));
        batches_[rank].clear();
    }
}

// The other ranks count on this one's transfers, so it goes on after a task has failed. That spoils
// only the task's outputs, but after any other failure no directory is true.
void Sites::carryOutOwnBatch() {
    std::optional<Failure> failure;
    const auto attempt = [&](bool isTask, const auto& step) {
        try {
            step();
        } catch (const std::exception& cause) {
            const auto* known = dynamic_cast<const Failure*>(&cause);
            if (!failure) failure.emplace(cause.what(), known ? known->code : BR_NO_ERROR);
            if (isTask) return;
            if (ranks_) ranks_->mpi.endJob(concat(describeRank(0), ": ", cause.what()));
            whyUnsound_ = concat("a transfer between the devices has failed: ", cause.what());
        }
    };
    for (const Command& command : batches_[0]) {
        const bool isTask = std::holds_alternative<Task>(command);
        if (isTask) attempt(false, [&] { server_.settle(); });
        attempt(isTask, [&] { server_.carryOut(command); });
    }
    batches_[0].clear();
    attempt(false, [&] { server_.settle(); });
    if (failure) throw Interrupted(failure->what(), failure->code);
}

void Sites::flush() {
    sendBatches();
    carryOutOwnBatch();
}

void Sites::finish() {
    for (int site = 0; site < host(); ++site) add(site, Control{Control::Finish});
    flush();
    for (int rank = 1; rank < std::ssize(batches_); ++rank) ranks_->mpi.receiveMessage(rank);
}

} // namespace brook::runtime::slabs
