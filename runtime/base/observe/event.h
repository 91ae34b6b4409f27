// What the profile adds up and the trace lists.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace brook::runtime::observe {

enum class Kind : uint8_t { Call, Compile, Kernel, Transfer };

struct Label {
    Kind kind = Kind::Call;
    std::string name{};
    std::string source{};   ///< "foo.br:12"; for a fused kernel, one for each part.
    std::string schedule{}; ///< How a kernel ran, or why a copy was made.
    int64_t bandwidth = 0;  ///< Of the device's memory, in bytes a second, if that is known.

    auto operator<=>(const Label&) const = default;
};

/// A label and its totals, which last as long as the process.
struct Site {
    const Label* label = nullptr;
    std::string json{}; ///< The part of a trace event that comes from the label.
    int64_t calls = 0;
    int64_t nanoseconds = 0;
    int64_t bytes = 0;
};

struct Event {
    Site* site = nullptr;
    int track = 0;
    int64_t start = 0; ///< Both are in nanoseconds, on the clock of `now`.
    int64_t end = 0;
    int64_t bytes = 0;
    bool startsCall = true; ///< It is not a later launch of the same call.
};

inline int64_t now() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace brook::runtime::observe
