// Which of the ways to see inside a program the environment has turned on.
#pragma once

namespace brook::runtime::observe {

struct Settings {
    bool profiles = false;
    const char* tracePath = nullptr;
    bool marksRanges = false; ///< One of NVIDIA's tools is listening.
    bool checks = false;

    static Settings fromEnvironment();
    bool timesDevices() const { return profiles || tracePath; }
    bool watches() const { return timesDevices() || marksRanges; }
};

inline const Settings& settings() {
    static const Settings chosen = Settings::fromEnvironment();
    return chosen;
}

} // namespace brook::runtime::observe
