// A kernel's IR, what follows from it, and its code on each device that has run it.
#pragma once

#include "device.h"

#include <brook/core/generated.h>

#include <map>

namespace brook::runtime {

class LoadedKernel {
public:
    /// Loads it on first use, for the life of the process. Throws Failure if another brcc wrote it.
    static LoadedKernel& of(detail::KernelImage& image);

    const detail::KernelImage& image;
    const ir::Kernel ir;
    const mapping::Traits traits;
    const mapping::ArgumentLayout layout;
    const std::string label; ///< "kernel 'saxpy'"

    /// Whether what the stream held before the call can matter.
    bool readsOldValues(int parameter) const { return isRead_[parameter]; }
    DeviceCode& codeOn(Device& device);

private:
    explicit LoadedKernel(const detail::KernelImage& image);

    std::vector<bool> isRead_;
    std::mutex mutex_;
    std::map<const Device*, std::unique_ptr<DeviceCode>> code_;
};

} // namespace brook::runtime
