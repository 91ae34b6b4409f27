#include "device/cuda/staged_copier.h"

#include "base/failure.h"
#include "base/threads/thread_pool.h"
#include "device/cuda/context.h"

#include <algorithm>
#include <cstring>

namespace brook::runtime::cuda {
namespace {

/// Larger chunks need fewer driver calls, but more pinned memory, and overlap less.
constexpr size_t chunkBytes = size_t{1} << 20;
/// The most copying threads. Swept against the GPU benchmarks, whose card is an H100.
constexpr size_t mostLanes = 16;

} // namespace

int StagedCopier::prepareLanes(int wanted) {
    for (int count = 0; count < wanted; ++count) {
        Lane& lane = lanes_[count];
        if (!lane.queue) driver().cuStreamCreate(&lane.queue, independentQueue);
        for (Event& event : lane.crossed)
            if (!event) driver().cuEventCreate(&event, untimedEvent);
        if (lane.pinned) continue;
        void* pinned = nullptr;
        if (driver().cuMemHostAlloc.unchecked(&pinned, 2 * chunkBytes, 0) != 0) return count;
        lane.pinned = static_cast<char*>(pinned);
    }
    return wanted;
}

void StagedCopier::upload(const Lane& lane, const Transfer& transfer, size_t first, size_t step) {
    for (size_t at = first, side = 0; at < transfer.bytes; at += step, side ^= 1) {
        const size_t bytes = std::min(chunkBytes, transfer.bytes - at);
        char* buffer = lane.pinned + side * chunkBytes;
        driver().cuEventSynchronize(lane.crossed[side]);
        std::memcpy(buffer, transfer.host + at, bytes);
        driver().cuMemcpyHtoDAsync(transfer.device + at, buffer, bytes, lane.queue);
        driver().cuEventRecord(lane.crossed[side], lane.queue);
    }
    driver().cuStreamSynchronize(lane.queue);
}

void StagedCopier::download(const Lane& lane, const Transfer& transfer, size_t first, size_t step) {
    const auto bytesAt = [&](size_t at) { return std::min(chunkBytes, transfer.bytes - at); };
    const auto request = [&](size_t at, size_t side) {
        if (at >= transfer.bytes) return;
        driver().cuMemcpyDtoHAsync(lane.pinned + side * chunkBytes, transfer.device + at,
                                   bytesAt(at), lane.queue);
        driver().cuEventRecord(lane.crossed[side], lane.queue);
    };
    request(first, 0);
    for (size_t at = first, side = 0; at < transfer.bytes; at += step, side ^= 1) {
        request(at + step, side ^ 1);
        driver().cuEventSynchronize(lane.crossed[side]);
        std::memcpy(transfer.host + at, lane.pinned + side * chunkBytes, bytesAt(at));
    }
}

bool StagedCopier::copy(Context context, const Transfer& transfer) {
    const std::lock_guard lock(mutex_);
    const size_t worthwhile = std::min<size_t>(transfer.bytes / chunkBytes, mostLanes);
    const int count = prepareLanes(std::min(static_cast<int>(worthwhile), threadCount()));
    if (count == 0) return false;

    std::array<std::exception_ptr, std::tuple_size_v<decltype(lanes_)>> failures;
    runTasks(count, 0, [&](int64_t index, int /*thread*/) {
        try {
            const ContextScope scope(context);
            driver().cuStreamWaitEvent(lanes_[index].queue, transfer.start, 0);
            (transfer.isUpload ? upload : download)(lanes_[index], transfer, index * chunkBytes,
                                                    count * chunkBytes);
        } catch (...) {
            failures[index] = std::current_exception();
        }
    });
    for (const std::exception_ptr& failure : failures)
        if (failure) std::rethrow_exception(failure);
    return true;
}

} // namespace brook::runtime::cuda
