// Stretches of work, for the profile, the trace and Nsight. Unwatched, each costs one test.
#pragma once

#include "base/observe/event.h"
#include "base/options.h"

#include <string_view>

namespace brook::ir {
struct Kernel;
}
namespace brook::runtime {
class Device;
}

namespace brook::runtime::observe {

class Timeline;

/// The line of the program's `streamRead` or `streamWrite` that the thread is in, or nothing.
std::string sourceOfCall();
Label labelOf(const ir::Kernel& kernel);
/// With the line of the program's call, or else the operation that the thread is in.
Label labelOfTransfer(const char* name);

/// What a piece of a device's work is.
struct Work {
    Label label;
    int64_t bytes = 0;
    bool startsCall = true;
};

/// Lasts as long as the work is being done, or being given to the device.
class Span {
public:
    /// Of the host. One with no name is left out.
    Span(Kind kind, std::string_view name) {
        if (watchOptions().watches() && !name.empty()) beginOnHost(kind, name);
    }
    /// `describe` gives the Work.
    template <typename Describe> Span(Device& device, const Describe& describe) {
        if (watchOptions().watches()) beginOn(device, describe());
    }
    Span(const Span&) = delete;
    ~Span() {
        if (event_.site) end();
    }

private:
    void beginOnHost(Kind kind, std::string_view name);
    void beginOn(Device& device, Work work);
    void begin(Event event);
    void end() noexcept;

    Event event_;
    Timeline* timeline_ = nullptr;
};

inline Span transfer(Device& device, const char* name, size_t bytes) {
    return {device, [&] { return Work{labelOfTransfer(name), static_cast<int64_t>(bytes)}; }};
}

} // namespace brook::runtime::observe
