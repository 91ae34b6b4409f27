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
constexpr size_t mostChannels = 16;

} // namespace

int StagedCopier::prepareChannels(int wanted) {
    for (int count = 0; count < wanted; ++count) {
        Channel& channel = channels_[count];
        if (!channel.queue) driver().cuStreamCreate(&channel.queue, independentQueue);
        for (Event& event : channel.crossed)
            if (!event) driver().cuEventCreate(&event, untimedEvent);
        if (channel.pinned) continue;
        void* pinned = nullptr;
        if (driver().cuMemHostAlloc.unchecked(&pinned, 2 * chunkBytes, 0) != 0) return count;
        channel.pinned = static_cast<char*>(pinned);
    }
    return wanted;
}

void StagedCopier::upload(const Channel& channel, const Transfer& transfer, size_t first,
                          size_t step) {
    for (size_t at = first, side = 0; at < transfer.bytes; at += step, side ^= 1) {
        const size_t bytes = std::min(chunkBytes, transfer.bytes - at);
        char* buffer = channel.pinned + side * chunkBytes;
        driver().cuEventSynchronize(channel.crossed[side]);
        std::memcpy(buffer, transfer.host + at, bytes);
        driver().cuMemcpyHtoDAsync(transfer.device + at, buffer, bytes, channel.queue);
        driver().cuEventRecord(channel.crossed[side], channel.queue);
    }
    driver().cuStreamSynchronize(channel.queue);
}

void StagedCopier::download(const Channel& channel, const Transfer& transfer, size_t first,
                            size_t step) {
    const auto bytesAt = [&](size_t at) { return std::min(chunkBytes, transfer.bytes - at); };
    const auto request = [&](size_t at, size_t side) {
        if (at >= transfer.bytes) return;
        driver().cuMemcpyDtoHAsync(channel.pinned + side * chunkBytes, transfer.device + at,
                                   bytesAt(at), channel.queue);
        driver().cuEventRecord(channel.crossed[side], channel.queue);
    };
    request(first, 0);
    for (size_t at = first, side = 0; at < transfer.bytes; at += step, side ^= 1) {
        request(at + step, side ^ 1);
        driver().cuEventSynchronize(channel.crossed[side]);
        std::memcpy(transfer.host + at, channel.pinned + side * chunkBytes, bytesAt(at));
    }
}

bool StagedCopier::copy(Context context, const Transfer& transfer) {
    const std::lock_guard lock(mutex_);
    const size_t worthwhile = std::min<size_t>(transfer.bytes / chunkBytes, mostChannels);
    const int count = prepareChannels(std::min(static_cast<int>(worthwhile), threadCount()));
    if (count == 0) return false;

    std::array<std::exception_ptr, std::tuple_size_v<decltype(channels_)>> failures;
    runTasks(count, 0, [&](int64_t index, int /*thread*/) {
        try {
            const ContextScope scope(context);
            driver().cuStreamWaitEvent(channels_[index].queue, transfer.start, 0);
            (transfer.isUpload ? upload : download)(channels_[index], transfer, index * chunkBytes,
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
