// The workers of all processes, as the program's process sees them. It gathers commands, and sends
// each rank its own in one message.
#pragma once

#include "slabs/serve/ranks.h"
#include "slabs/serve/server.h"

namespace brook::runtime::slabs {

struct Site {
    std::string name; ///< "rank 3", or "device 1 (cpu)"
    DeviceFacts facts;
    int rank = 0;
    int worker = 0;
    Device* device = nullptr; ///< Null on another rank.
    int64_t capacity = 0;     ///< For blocks, in bytes.
    double firstShare = 0;    ///< The shares of the sites before it, of 1 in all.

    /// Whether what does not fit can go to the host. The CPU has no other memory than that.
    bool spills() const { return facts.poolThreads == 0; }
    /// Whether its copy of a block of this size has memory only for some pages.
    bool isSparse(int64_t size) const;
};

/// Those that compute come first, with the home at 0. The last is the host, which keeps what fits
/// nowhere else. All but `mutex` needs that to be held.
class Sites {
public:
    /// `ranks` may be null. Blocks may take `usableShare` of the memory of each device.
    Sites(const Devices& devices, Ranks* ranks, double usableShare);

    std::mutex& mutex() { return ranks_ ? ranks_->mutex : mutex_; }
    const Site& operator[](int site) const { return sites_[site]; }
    /// The number of the host, which is how many sites compute.
    int host() const { return static_cast<int>(sites_.size()) - 1; }
    Place placeOf(int site, BlockId block, int64_t offset, int64_t pitch = 0) const {
        return {sites_[site].rank, sites_[site].worker, block, offset, pitch};
    }

    Memory memoryAtHome(BlockId block) const { return server_.memoryOf(0, block); }

    /// Throws Failure if the blocks can no longer be trusted or reached.
    void requireSound() const;
    bool isSound() const { return whyUnsound_.empty() && !(ranks_ && ranks_->areDismissed); }
    /// The other ranks get its module with the next commands.
    int numberOf(LoadedKernel& kernel);

    /// A local site does this at once, so that it throws OutOfMemory before anything has changed.
    void hold(int site, Hold hold);
    template <typename Kind> void add(int site, Kind command) {
        command.worker = sites_[site].worker;
        batches_[sites_[site].rank].emplace_back(std::move(command));
    }
    void add(const Transfer& transfer);
    /// Returns when this process has done its part. Throws Interrupted.
    void flush();
    /// Returns when all sites have.
    void finish();

    /// Between different sites, so far.
    int64_t bytesSent() const { return bytesSent_; }

private:
    void shareBySpeed();
    void sendBatches();
    void carryOutOwnBatch();

    Ranks* ranks_;
    std::mutex mutex_;
    std::vector<Site> sites_;
    Server server_;
    std::vector<std::vector<Command>> batches_; ///< By rank.
    std::map<const LoadedKernel*, int> kernels_;
    std::map<const detail::FileImage*, int> modules_;
    int64_t bytesSent_ = 0;
    std::string whyUnsound_;
};

} // namespace brook::runtime::slabs
