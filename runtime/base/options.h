// The settings that the environment makes for the whole process.
#pragma once

#include "support/environment.h"

#include <cstdint>
#include <string_view>

namespace brook::runtime {

/// The ways to see inside a program that are turned on.
struct WatchOptions {
    bool profiles = false;
    const char* tracePath = nullptr;
    bool marksRanges = false; ///< One of NVIDIA's tools is listening.
    bool checks = false;

    static WatchOptions fromEnvironment();

    bool timesDevices() const { return profiles || tracePath; }
    bool watches() const { return timesDevices() || marksRanges; }
};

inline const WatchOptions& watchOptions() {
    static const WatchOptions chosen = WatchOptions::fromEnvironment();
    return chosen;
}

/// What BRT_FUSION asks for.
struct FusionOptions {
    bool isOn = true;
    bool isForced = false; ///< Fuse however small a call is, and however long compiling takes.
    bool explains = false;

    /// Throws Failure.
    static FusionOptions parse(std::string_view text);
};

/// Throws Failure. Tests change it.
inline FusionOptions& fusionOptions() {
    static FusionOptions chosen = FusionOptions::parse(environment(Env::BRT_FUSION));
    return chosen;
}

struct SlabOptions {
    std::optional<size_t> memoryLimit{}; ///< From BRT_MEMORY_LIMIT, in bytes.
    /// For tests: every call on several devices is cut, however small, and at random places.
    std::optional<uint64_t> seed{};

    /// Throws Failure.
    static SlabOptions fromEnvironment();
};

/// Throws Failure. Tests change it.
inline SlabOptions& slabOptions() {
    static SlabOptions chosen = SlabOptions::fromEnvironment();
    return chosen;
}

/// What BRT_TUNING asks for.
struct TuningOptions {
    bool isOn = true;
    bool explains = false;
    bool recallsWinners = true; ///< Tests turn it off, so that every candidate races.
    /// For tests: every call is specialised at once, and run by its candidate of this number.
    std::optional<size_t> candidate{};

    /// Throws Failure.
    static TuningOptions fromEnvironment();
};

/// Throws Failure. Tests change it.
inline TuningOptions& tuningOptions() {
    static TuningOptions chosen = TuningOptions::fromEnvironment();
    return chosen;
}

} // namespace brook::runtime
