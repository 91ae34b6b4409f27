// What the choices of fusion need to know of a kernel.
#pragma once

#include "base/once.h"
#include "device/device_code.h"
#include "kernel/stencils.h"

#include <atomic>

namespace brook::runtime {

class Profile {
public:
    struct Costs {
        /// Why its calls always run alone; null if they need not.
        const char* whyAlone = nullptr;
        /// For one position.
        int64_t instructions = 0;
        std::vector<int> gathers{};   ///< By parameter.
        bool joinsInAnyOrder = false; ///< Of a reduction.
        /// On the CPU, where a fused kernel gives up its tiles.
        bool hasTiles = false;
        bool transposes = false;
    };

    explicit Profile(const KernelSource& kernel) : kernel_(kernel) {}

    const Costs& costs();
    /// Whether the kernel would be faster if this stream lay in planes: see graph/planes.h.
    bool suitsPlanes(int parameter);

    /// Null if no call of it can run in tiles.
    Stencils* stencils();

    /// How many of its latest calls were queued, only to run alone.
    std::atomic<unsigned> timesAlone = 0;

private:
    const KernelSource& kernel_;
    Once measured_;
    Costs costs_;
    Once madeStencils_;
    std::optional<Stencils> stencils_;
    Once foundStreams_;
    std::vector<bool> isRegular_; ///< By parameter.
};

} // namespace brook::runtime
