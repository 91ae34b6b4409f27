#include "device.h"

#include "fusion/queue.h"
#include "support/text.h"

namespace brook::runtime {

Device::Device(std::string_view backEnd, std::string_view model, size_t memoryBytes)
    : name_(concat(backEnd, ": ", model)), memoryBytes_(memoryBytes), pool_(*this, memoryBytes / 8),
      queue_(std::make_unique<fusion::Queue>(*this)) {}

Device::~Device() = default;

Buffer Device::upload(std::span<const std::byte> bytes) {
    Buffer buffer = pool_.take(bytes.size());
    copy({buffer.memory()}, {.memory = const_cast<std::byte*>(bytes.data()), .isOnHost = true},
         bytes.size(), 1);
    return buffer;
}

} // namespace brook::runtime
