#include "slabs/serve/exchange.h"

#include <algorithm>

namespace brook::runtime::slabs {

void Exchange::start(int otherRank, const Side& side) {
    constexpr size_t mostStagedBytes = size_t{128} << 20;
    const auto isInWay = [&](const Pending& each) {
        const Side& other = each.side;
        return (side.receives || other.receives) && side.rows.memory == other.rows.memory &&
               side.rows.offset < other.end() && other.rows.offset < side.end();
    };
    if (stagedBytes_ > mostStagedBytes || std::ranges::any_of(pending_, isInWay)) wait();

    const size_t bytes = side.rowBytes * side.rowCount;
    Pending started{side};
    char* data = nullptr;
    if (side.rows.isOnHost && side.rowCount == 1) {
        data = static_cast<char*>(side.rows.memory) + side.rows.offset;
    } else {
        started.staged = std::make_unique_for_overwrite<char[]>(bytes);
        data = started.staged.get();
        stagedBytes_ += bytes;
        if (!side.receives)
            side.device->copy({data, 0, side.rowBytes, true}, side.rows, side.rowBytes,
                              side.rowCount);
    }
    const auto length = static_cast<int64_t>(bytes);
    started.request = side.receives ? mpi_->startReceiving(otherRank, data, length)
                                    : mpi_->startSending(otherRank, data, length);
    pending_.push_back(std::move(started));
}

void Exchange::wait() {
    for (auto& [side, request, staged] : pending_) {
        mpi_->wait(request);
        if (side.receives && staged)
            side.device->copy(side.rows, {staged.get(), 0, side.rowBytes, true}, side.rowBytes,
                              side.rowCount);
    }
    pending_.clear();
    stagedBytes_ = 0;
}

} // namespace brook::runtime::slabs
