// How long some work took on a device, which may not have finished it yet.
#pragma once

#include <optional>

namespace brook::runtime {

class Timing {
public:
    virtual ~Timing() = default;

    /// Waits for the work, unless the device may itself be waiting for the program. It then gives
    /// nothing until the work is done. Throws Failure.
    virtual std::optional<double> seconds() = 0;
};

} // namespace brook::runtime
