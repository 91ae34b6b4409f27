#include "device.h"

#include "support/text.h"

namespace brook::runtime {

Device::Device(std::string_view backEnd, std::string_view model, size_t memoryBytes, bool hasDriver)
    : name_(concat(backEnd, ": ", model)), memoryBytes_(memoryBytes), hasDriver_(hasDriver),
      pool_(*this, memoryBytes / 8) {
    if (hasDriver) noteDriverStarted();
}

Device::~Device() = default;

std::chrono::milliseconds Device::patience() const {
    // The OpenCL drivers for CPUs compile slowly.
    return std::chrono::milliseconds(!hasCompiler() ? 10 : isGpu() ? 100 : 3000);
}

std::unique_ptr<Timing> Device::time(const std::function<void()>& work) {
    struct Finished final : Timing {
        std::chrono::duration<double> elapsed{};
        std::optional<double> seconds() override { return elapsed.count(); }
    };
    auto timing = std::make_unique<Finished>();
    finish();
    const auto start = std::chrono::steady_clock::now();
    work();
    try {
        finish();
    } catch (const Failure& cause) {
        throw Interrupted(cause.what(), cause.code);
    }
    timing->elapsed = std::chrono::steady_clock::now() - start;
    return timing;
}

int64_t Device::bandwidth() {
    isMeasured_.run([&] {
        // Several times as much as a GPU's cache holds.
        const size_t bytes = std::min(size_t{128} << 20, memoryBytes_ / 32);
        const auto giveBack = [&](Memory memory) { release(memory, 2 * bytes); };
        try {
            const std::unique_ptr<void, decltype(giveBack)> both(allocate(2 * bytes), giveBack);
            zero(both.get(), 2 * bytes);
            for (int round = 0; round < 2; ++round) {
                const auto timing =
                    time([&] { copy({both.get(), bytes}, {both.get()}, bytes, 1); });
                if (const auto seconds = timing ? timing->seconds() : std::nullopt)
                    bandwidth_ =
                        std::max(bandwidth_,
                                 static_cast<int64_t>(2.0 * static_cast<double>(bytes) / *seconds));
            }
        } catch (const Failure&) {
            bandwidth_ = 0;
        }
    });
    return bandwidth_;
}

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
