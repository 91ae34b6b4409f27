// A kernel's IR, what follows from it, and its code on each device that has run it.
#pragma once

#include "device/device.h"
#include "kernel/profile.h"
#include "kernel/tuning/tuner.h"

#include <brook/core/generated.h>

#include <atomic>
#include <map>

namespace brook::runtime {

class LoadedKernel : public KernelSource {
public:
    /// Loads it on first use, for the life of the process. Throws Failure if another brcc wrote it.
    static LoadedKernel& of(detail::KernelImage& image);
    static LoadedKernel* ifLoaded(detail::KernelImage& image) {
        return static_cast<LoadedKernel*>(
            std::atomic_ref(image.loaded).load(std::memory_order_acquire));
    }

    /// Only whether each argument is written or packed, which is known even if loading fails.
    static std::vector<ir::Parameter> parametersOf(detail::KernelImage& image);

    /// A kernel that was fused at run time has no image and no module.
    explicit LoadedKernel(ir::Kernel kernel, const detail::KernelImage* image = nullptr,
                          const module::Module* module = nullptr,
                          const codegen::KnownCall* known = nullptr);

    const std::string label; ///< "kernel 'saxpy'"
    Profile profile;

    /// Whether what the stream held before the call can matter.
    bool readsOldValues(int parameter) const { return isRead_[parameter]; }
    /// The last field of an input or a gather that the kernel does anything with, or -1.
    int lastFieldUsed(int parameter);
    bool hasAtomicOutput() const { return hasAtomicOutput_; }
    /// Whether later parts write its results: see the Note in frontend/check/parts.h.
    bool hasParts() const { return hasParts_; }
    /// The kernel that follows it in its module. Throws Failure.
    LoadedKernel& nextPart() const;

    struct OnDevice {
        std::unique_ptr<DeviceCode> code;
        std::optional<Tuner> tuner;
    };
    OnDevice& on(Device& device);
    DeviceCode& codeOn(Device& device) { return *on(device).code; }

private:
    std::vector<bool> isRead_;
    bool hasAtomicOutput_ = false;
    bool hasParts_;
    Once foundFields_;
    std::vector<int> lastFieldsUsed_;
    std::mutex mutex_;
    using Code = std::map<const Device*, OnDevice>;
    Code code_;
    std::atomic<Code::value_type*> firstCode_ = nullptr; ///< Needs no lock.
};

} // namespace brook::runtime
