#include "kernel/tuning/tuner.h"

#include "base/options.h"

#include <algorithm>

namespace brook::runtime {

Tuner::Tuner(const KernelSource& kernel, Device& device, DeviceCode& code)
    : kernel_(kernel), device_(device), code_(code) {
    // In estimated instructions. A kernel with a loop may cost far more than its estimate.
    constexpr int64_t shortest = 1 << 18;
    constexpr int64_t costOfLoop = 512;
    // `reference` has one variant, and runs under debuggers.
    if (device.fusionMethod() == FusionMethod::None) return;
    if (kernel.known) return; // It is specialised already.
    const int64_t cost = std::max<int64_t>(kernel.traits.cost, 1);
    fewestPositions_ = tuningOptions().candidate ? 0 : cost >= costOfLoop ? 32 : shortest / cost;
}

bool Tuner::caresFor(const codegen::Work& work) const {
    return tuningOptions().isOn && positionsOf(kernel_, work.header) >= fewestPositions_;
}

void Tuner::run(const codegen::Work& work, const RunWith& runWith) {
    const std::shared_ptr<Site> site = siteOf(work);
    if (!site)
        runWith(nullptr);
    else if (const std::optional<size_t> number = tuningOptions().candidate)
        site->runCandidate(*number, work, runWith);
    else
        site->run(work, runWith);
}

/// Null if there is no room for another.
std::shared_ptr<Site> Tuner::siteOf(const codegen::Work& work) {
    constexpr size_t mostSites = 64;
    const std::lock_guard lock(mutex_);
    auto found =
        std::ranges::find_if(sites_, [&](const auto& each) { return each->hasShapesOf(work); });
    if (found == sites_.end()) {
        if (sites_.size() == mostSites) {
            const auto cold = std::find_if(sites_.rbegin(), sites_.rend(),
                                           [](const auto& each) { return each->isCold(); });
            if (cold == sites_.rend()) return nullptr;
            sites_.erase(cold.base() - 1);
        }
        found = sites_.insert(sites_.end(), std::make_shared<Site>(kernel_, device_, code_, work));
    }
    std::rotate(sites_.begin(), found, found + 1);
    return sites_.front();
}

} // namespace brook::runtime
