// Stretches of work, for the profile, the trace and Nsight. With all three off, a span costs one
// branch.
#pragma once

#include "base/observe/event.h"
#include "base/options.h"

#include <string_view>

namespace brook::ir {
struct Kernel;
}

namespace brook::runtime::observe {

class Timeline;

/// A device, which this layer knows only by the timeline of its work.
template <typename Device>
concept Timed = requires(Device& device) {
    device.timeline();
    device.bandwidth();
};

/// The line of the program's `streamRead` or `streamWrite` that the thread is in, or nothing.
std::string sourceOfCall();
Label labelOf(const ir::Kernel& kernel);
/// The label's source is the line of the program's call, or else the current operation.
Label labelOfTransfer(const char* name);

/// Describes one launch or transfer.
struct Work {
    Label label;
    int64_t bytes = 0;
    bool startsCall = true;
};

/// Lasts as long as the work is being done, or being given to the device.
class Span {
public:
    /// A span of the host's work.
    Span(Kind kind, std::string_view name) {
        if (watchOptions().watches()) beginOnHost(kind, name);
    }
    /// A span of a device's work. `describe` returns the Work, and is called only if needed.
    template <Timed Device, typename Describe> Span(Device& device, const Describe& describe) {
        if (!watchOptions().watches()) return;
        Work work = describe();
        if (watchOptions().profiles) work.label.bandwidth = device.bandwidth();
        beginOn(watchOptions().timesDevices() ? device.timeline() : nullptr, std::move(work));
    }
    Span(const Span&) = delete;
    ~Span() {
        if (event_.site) end();
    }

private:
    void beginOnHost(Kind kind, std::string_view name);
    void beginOn(Timeline* timeline, Work work);
    void begin(Event event);
    void end() noexcept;

    Event event_;
    Timeline* timeline_ = nullptr;
};

Span transfer(Timed auto& device, const char* name, size_t bytes) {
    return {device, [&] { return Work{labelOfTransfer(name), static_cast<int64_t>(bytes)}; }};
}

} // namespace brook::runtime::observe
