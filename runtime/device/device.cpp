#include "device.h"

#include "support/text.h"

namespace brook::runtime {

Device::Device(std::string_view backEnd, std::string_view model, size_t memoryBytes, bool hasDriver)
    : name_(concat(backEnd, ": ", model)), memoryBytes_(memoryBytes), hasDriver_(hasDriver),
      pool_(*this, memoryBytes / 8) {
    if (hasDriver) noteDriverStarted();
}

Device::~Device() = default;

observe::Timeline* Device::timeline() {
    isTimed_.run([&] {
        if (auto clock = makeClock())
            timeline_ = std::make_unique<observe::Timeline>(std::move(clock), name_);
    });
    return timeline_.get();
}

void Device::duplicate(Memory to, Memory from, size_t bytes) {
    const observe::Span span = observe::transfer(*this, "copy", 2 * bytes);
    copy({to}, {from}, bytes, 1);
}

Buffer Device::upload(std::span<const std::byte> bytes) {
    Buffer buffer = pool_.take(bytes.size());
    copy({buffer.memory()}, {.memory = const_cast<std::byte*>(bytes.data()), .isOnHost = true},
         bytes.size(), 1);
    return buffer;
}

} // namespace brook::runtime
