// Several devices or ranks as one, or one device with the host's memory behind it. To the graph and
// the API it is a device like any other, whose memory is a Block.
//
// Note: slabs
// A call, or a group that the graph has planned, is a job. It is cut along its slowest dimension,
// and each site runs one slab at the job's own coordinates, so no kernel can tell. Footprints say
// which bytes a slab needs, and the store sends those that its site lacks.
#pragma once

#include "launch/compound_device.h"
#include "slabs/plan_cache.h"

namespace brook::runtime::slabs {

class SlabDevice final : public CompoundDevice {
public:
    /// The arguments are as for Sites. It lasts as long as the process.
    static SlabDevice& make(const Devices& devices, Ranks* ranks, double usableShare);

    Device& home() override { return home_; }
    int64_t slabsFor(size_t bytes) const override;
    bool isGpu() const override { return home_.isGpu(); }
    detail::MemoryKind memoryKind() const override { return home_.memoryKind(); }
    int poolThreads() const override { return home_.poolThreads(); }
    FusionMethod fusionMethod() const override;
    int mostParameterBytes() const override;
    int64_t bandwidth() override { return 0; }
    std::unique_ptr<DeviceCode> load(const KernelSource& kernel) override {
        return home_.load(kernel);
    }

    size_t blockSizeFor(size_t bytes) const override { return bytes; }
    Memory allocate(size_t bytes) override;
    void release(Memory memory, size_t bytes) noexcept override;
    void zero(Memory memory, size_t bytes) override;
    void copy(const Rows& to, const Rows& from, size_t rowBytes, size_t rowCount) override;
    Memory nativeMemoryOf(Memory memory) override;
    std::shared_ptr<void> expose(Memory block) override {
        return home_.expose(nativeMemoryOf(block));
    }
    void handOver(void* theirs) override { home_.handOver(theirs); }
    void takeOver(void* theirs) override { home_.takeOver(theirs); }
    void finish() override;
    bool isIdle() override { return finish(), true; }

    void run(Call& call, const Positions& positions) override;
    /// Gives the reason if its calls must run one by one.
    const char* run(const graph::Group& group);

    // For tests.
    const Sites& sites() const { return *sites_; }
    Store& store() { return store_; }

private:
    SlabDevice(std::unique_ptr<Sites> sites, bool hasDriver);

    const char* run(Job job);
    /// Runs `work`, which may use these blocks, and returns when this process has done its part.
    template <typename Work> void use(const std::vector<Block*>& blocks, const Work& work);
    /// With the lock, once the sites are known to work.
    std::unique_lock<std::mutex> enter();

    std::unique_ptr<Sites> sites_;
    Device& home_;
    Store store_{*sites_};
    PlanCache plans_;
};

} // namespace brook::runtime::slabs
