#include "slabs/slab_device.h"

#include "base/options.h"
#include "device/cpu/cpu_device.h"
#include "graph/graph.h"
#include "slabs/dispatch.h"

#include <cstdio>

namespace brook::runtime::slabs {
namespace {

class SlabExecutor final : public graph::Executor {
public:
    explicit SlabExecutor(SlabDevice& device)
        : device_(device), twins_(device.home()),
          ofHome_(graph::makeExecutor(device.home(), twins_)) {}

    Result run(const graph::Group& group) override {
        const char* why = device_.run(group);
        return {why ? graph::Outcome::Never : graph::Outcome::Ran, why};
    }
    std::optional<double> repeatsOf(const passes::StencilChain& chain) const override {
        return ofHome_->repeatsOf(chain);
    }

private:
    SlabDevice& device_;
    graph::Twins twins_;
    std::unique_ptr<Executor> ofHome_;
};

/// "NVIDIA H100 + cpu: x86-64-v4, 16 threads", or "x86-64-v4, 1 thread, on 16 ranks"
std::string modelOf(const Sites& sites) {
    std::string model = sites[0].facts.name.substr(sites[0].facts.name.find(':') + 2);
    if (sites[sites.host() - 1].rank > 0) return concat(model, ", on ", sites.host(), " ranks");
    for (int site = 1; site < sites.host(); ++site) append(model, " + ", sites[site].facts.name);
    return model;
}

size_t memoryOf(const Sites& sites) {
    size_t bytes = sites[0].spills() ? hostMemoryBytes() : 0;
    for (int site = 0; site < sites.host(); ++site) bytes += sites[site].facts.memoryBytes;
    return bytes;
}

} // namespace

SlabDevice& SlabDevice::make(const Devices& devices, Ranks* ranks, double usableShare) {
    const bool hasDriver = ranks || std::ranges::any_of(devices, &Device::hasCompiler);
    auto* device = new SlabDevice(std::make_unique<Sites>(devices, ranks, usableShare), hasDriver);
    graph::Graph::of(*device, std::make_unique<SlabExecutor>(*device));
    return *device;
}

SlabDevice::SlabDevice(std::unique_ptr<Sites> sites, bool hasDriver)
    : CompoundDevice((*sites)[0].device->backEnd(), modelOf(*sites), memoryOf(*sites), hasDriver),
      sites_(std::move(sites)), home_(*(*sites_)[0].device) {
    pool().keepNothing();
}

int64_t SlabDevice::slabsFor(size_t bytes) const {
    const Sites& sites = *sites_;
    const auto size = static_cast<int64_t>(bytes);
    // An algorithm has a few streams of a slab's size at once.
    const int64_t passes =
        sites[0].spills() ? 16 * size / sites.host() / (sites[0].capacity + 1) + 1 : 1;
    return (store_.isLarge(size) ? sites.host() : 1) * passes;
}

// A device that runs each call alone still saves the transfers between the calls of a group.
FusionMethod SlabDevice::fusionMethod() const {
    return home_.hasCompiler() ? FusionMethod::OneKernel : FusionMethod::SmallBlocks;
}

int SlabDevice::mostParameterBytes() const {
    int most = INT32_MAX;
    for (int site = 0; site < sites_->host(); ++site)
        most = std::min(most, (*sites_)[site].facts.mostParameterBytes);
    return most;
}

std::unique_lock<std::mutex> SlabDevice::enter() {
    std::unique_lock lock(sites_->mutex());
    sites_->requireSound();
    return lock;
}

Memory SlabDevice::allocate(size_t bytes) {
    const auto lock = enter();
    return &store_.take(static_cast<int64_t>(bytes));
}

void SlabDevice::release(Memory memory, size_t /*bytes*/) noexcept {
    const std::lock_guard lock(sites_->mutex());
    try {
        if (!sites_->isSound()) return;
        store_.giveBack(*static_cast<Block*>(memory));
        sites_->flush();
    } catch (const std::exception& cause) {
        std::fprintf(stderr, "brook: error: %s\n", cause.what());
    }
}

template <typename Work> void SlabDevice::use(const std::vector<Block*>& blocks, const Work& work) {
    store_.beginUse();
    for (Block* block : blocks)
        if (block) Store::trustHome(*block);
    try {
        work();
        for (Block* block : blocks)
            if (block) store_.bringHome(*block);
    } catch (const Failure&) {
        sites_->flush(); // The host's side of a transfer may be gone later.
        throw;
    }
    sites_->flush();
}

void SlabDevice::zero(Memory memory, size_t bytes) {
    const auto lock = enter();
    auto* block = static_cast<Block*>(memory);
    use({block},
        [&] { block->directory.assign({0, static_cast<int64_t>(bytes)}, {.areZeros = true}); });
}

void SlabDevice::copy(const Rows& to, const Rows& from, size_t rowBytes, size_t rowCount) {
    if (rowBytes == 0 || rowCount == 0) return;
    const auto lock = enter();
    const BlockRows target = BlockRows::of(to);
    const BlockRows source = BlockRows::of(from);
    use({target.block, source.block}, [&] {
        store_.copy(target, source, static_cast<int64_t>(rowBytes), static_cast<int64_t>(rowCount));
    });
}

Memory SlabDevice::nativeMemoryOf(Memory memory) {
    const auto lock = enter();
    auto* block = static_cast<Block*>(memory);
    use({block}, [&] {
        store_.hold(*block, 0, {0, block->size});
        block->isShared = true;
    });
    return home_.nativeMemoryOf(sites_->memoryAtHome(block->id));
}

void SlabDevice::finish() {
    const auto lock = enter();
    sites_->finish();
}

void SlabDevice::run(Call& call, const Positions& positions) { run(Job::of(call, positions)); }

const char* SlabDevice::run(const graph::Group& group) {
    group.provideMemory(*this);
    return run(Job::of(group, *this));
}

const char* SlabDevice::run(Job job) {
    const auto lock = enter();
    const std::vector<Lease> temporaries = leaseTemporaries(job, store_);
    const Plan& plan = plans_.find(job, *sites_, store_);
    if (plan.whyNever) return plan.whyNever;
    countLaunch();
    std::vector<Block*> blocks;
    for (const Job::Use& each : job.uses) blocks.push_back(each.block);
    use(blocks, [&] { dispatch(job, plan, *sites_, store_, *this); });
    return nullptr;
}

} // namespace brook::runtime::slabs
