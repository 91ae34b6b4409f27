// The four back ends, and the choice among them.
#pragma once

#include "device.h"

#include <array>

namespace brook::runtime {

class BackEnd {
public:
    /// `find` throws, saying why, if it has no device to give.
    BackEnd(std::string_view name, Devices (*find)(), bool hasDriver)
        : name_(name), find_(find), hasDriver_(hasDriver) {}

    std::string_view name() const { return name_; }
    /// Looks for them on first use, which for a GPU starts its driver.
    const Devices& devices();
    const std::string& whyMissing();

private:
    std::string_view name_;
    Devices (*find_)();
    bool hasDriver_;
    Once searched_;
    Devices devices_;
    std::string whyMissing_;
};

std::span<BackEnd> backEnds();
/// Null if there is none.
BackEnd* backEndNamed(std::string_view name);
/// Whether the name is empty, or that of one of the originals' GPU back ends.
bool meansDefault(std::string_view name);

/// What these values of BRT_RUNTIME and BRT_ADAPTER choose; either may be empty. Throws Failure,
/// which calls the two by `names`.
Device& chooseDevice(std::string_view runtime, std::string_view adapter,
                     std::array<std::string_view, 2> names = {"BRT_RUNTIME", "BRT_ADAPTER"});

/// It starts no driver that is sure to have none.
Devices openClGpus();

} // namespace brook::runtime
