// Moves large transfers through pinned buffers, on several threads and beside the default stream.
// The driver's own copy from pageable memory runs at the speed of one thread's memcpy.
#pragma once

#include "device/cuda/driver.h"

#include <array>
#include <mutex>

namespace brook::runtime::cuda {

class StagedCopier {
public:
    static constexpr size_t fewestBytes = size_t{4} << 20;

    struct Transfer {
        Address device = 0;
        char* host = nullptr;
        size_t bytes = 0;
        bool isUpload = false;
        Event start = nullptr; ///< The transfer waits for this event.
    };

    /// Returns when it is done: true, or false with nothing changed if no memory can be pinned.
    bool copy(Context context, const Transfer& transfer);

private:
    /// One thread's pair of pinned buffers. While one is on the bus, the thread copies the other.
    struct Channel {
        Queue queue = nullptr;
        std::array<Event, 2> crossed{};
        char* pinned = nullptr;
    };

    int prepareChannels(int wanted);
    static void upload(const Channel& channel, const Transfer& transfer, size_t first, size_t step);
    static void download(const Channel& channel, const Transfer& transfer, size_t first,
                         size_t step);

    std::mutex mutex_;
    std::array<Channel, 16> channels_{};
};

} // namespace brook::runtime::cuda
