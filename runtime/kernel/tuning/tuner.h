// Sorts one kernel's calls on one device into sites, by their shapes.
#pragma once

#include "kernel/tuning/site.h"

#include <mutex>

namespace brook::runtime {

class Tuner {
public:
    Tuner(const KernelSource& kernel, Device& device, DeviceCode& code);

    /// Whether the call can take long enough for its schedule to matter. Small calls pay only this.
    bool caresFor(const codegen::Work& work) const;
    void run(const codegen::Work& work, const RunWith& runWith);

private:
    std::shared_ptr<Site> siteOf(const codegen::Work& work);

    const KernelSource& kernel_;
    Device& device_;
    DeviceCode& code_;
    int64_t fewestPositions_ = INT64_MAX;
    std::mutex mutex_;
    std::vector<std::shared_ptr<Site>> sites_; ///< The one that was used last comes first.
};

} // namespace brook::runtime
