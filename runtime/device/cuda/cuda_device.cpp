#include "device/cuda/cuda_device.h"

#include "base/failure.h"
#include "base/options.h"
#include "codegen/gpu/grid_plan.h"
#include "device/compiled_variants.h"
#include "device/cuda/address_space.h"
#include "device/cuda/capture.h"
#include "device/cuda/context.h"
#include "device/cuda/event_clock.h"
#include "device/cuda/event_timing.h"
#include "device/cuda/graphs.h"
#include "device/cuda/lanes.h"
#include "device/cuda/last_uses.h"
#include "device/cuda/ptx_choice.h"
#include "device/cuda/ptx_entries.h"
#include "device/cuda/staged_copier.h"

#include <atomic>
#include <bit>
#include <cstdio>
#include <map>
#include <set>

namespace brook::runtime {
namespace {

using cuda::Capture;
using cuda::ContextScope;
using cuda::driver;

cuda::Address addressOf(Memory memory, size_t offset = 0) {
    return std::bit_cast<cuda::Address>(memory) + offset;
}
char* hostAddressOf(const Rows& rows) { return static_cast<char*>(rows.memory) + rows.offset; }

cuda::CopySide sideOf(const Rows& rows) {
    if (rows.isOnHost)
        return {.memoryType = cuda::hostMemory, .host = hostAddressOf(rows), .pitch = rows.pitch};
    return {.memoryType = cuda::deviceMemory,
            .device = addressOf(rows.memory, rows.offset),
            .pitch = rows.pitch};
}

/// For what frees memory, and must not throw.
template <typename Step> void reportingFailure(const Step& step) {
    try {
        step();
    } catch (const cuda::DriverHasShutDown&) { // NOLINT(*-empty-catch): all is freed
    } catch (const Failure& failure) {
        std::fprintf(stderr, "brook: error: %s\n", failure.what());
    }
}

/// With unified addressing, a kernel reaches page-locked memory at the host's own address. A
/// process needs only one for each thread, so none is ever freed.
struct Mailboxes final : Allocator {
    static constexpr size_t bytesOfEach = 256;

    explicit Mailboxes(cuda::PrimaryContext& context) : context(context) {}

    Memory allocate(size_t bytes) override {
        const ContextScope scope(context);
        Memory memory = nullptr;
        driver().cuMemHostAlloc(&memory, bytes, 0);
        return memory;
    }
    void release(Memory /*memory*/, size_t /*bytes*/) noexcept override {}

    cuda::PrimaryContext& context;
    MemoryPool pool{*this, SIZE_MAX};
};

// Work goes to the context's default stream, which keeps it in order across threads. Only large
// transfers run beside it, and they are over when they return.
class CudaDevice final : public Device {
public:
    CudaDevice(int device, const char* model, size_t memoryBytes)
        : Device("cuda", model, memoryBytes), number_(device), level_(cuda::levelOfDevice(device)),
          context_(device) {
        driver().cuDeviceGetAttribute(&target_.processors, cuda::multiprocessorCount, device);
    }

    const gpu::Target& target() const { return target_; }

    detail::MemoryKind memoryKind() const override { return detail::CudaMemory; }
    bool isGpu() const override { return true; }
    bool letsGroupsWait() const override { return true; }
    FusionMethod fusionMethod() const override { return FusionMethod::OneKernel; }
    int mostParameterBytes() const override { return target_.maxParameterBytes; }

    std::unique_ptr<DeviceCode> load(const KernelSource& kernel) override;

    Memory allocate(size_t bytes) override {
        const ContextScope scope(context_);
        cuda::Address address = 0;
        driver().cuMemAlloc(&address, bytes);
        const std::lock_guard lock(queueMutex_);
        if (bytes >= cuda::StagedCopier::fewestBytes)
            lastUses_.watch(std::bit_cast<Memory>(address));
        return std::bit_cast<Memory>(address);
    }

    void release(Memory memory, size_t /*bytes*/) noexcept override {
        forget(memory);
        reportingFailure([&] {
            const ContextScope scope(context_);
            driver().cuMemFree(addressOf(memory));
        });
    }

    /// `work` puts something on these blocks into the default stream.
    template <typename Work> void enqueue(std::span<const Memory> blocks, const Work& work) {
        const ContextScope scope(context_);
        const std::lock_guard lock(queueMutex_);
        repeats_.flush();
        lastUses_.note(blocks);
        work();
    }

    /// A short launch on small blocks may wait for those that follow it.
    void launch(const cuda::PackedLaunch& launch, std::span<const Memory> blocks, bool isShort) {
        if (const Capture* capture = Capture::ofThread())
            return graphs_.launchInto(capture->queue(), launch.bytes());
        const bool mayWait = isShort && fusionOptions().isOn && !watchOptions().watches();
        const auto isExposed = [&](Memory block) { return exposed_.contains(block); };
        const std::lock_guard lock(queueMutex_);
        if (mayWait && !lastUses_.watchesAny(blocks) && std::ranges::none_of(blocks, isExposed))
            return repeats_.launch(launch.bytes());
        const ContextScope scope(context_);
        repeats_.flush();
        lastUses_.note(blocks);
        graphs_.launch(launch.bytes());
    }

    void zero(Memory memory, size_t bytes) override {
        if (const Capture* capture = Capture::ofThread())
            return capture->zero(addressOf(memory), bytes);
        enqueue({&memory, 1}, [&] { driver().cuMemsetD8(addressOf(memory), 0, bytes); });
    }

    void copy(const Rows& to, const Rows& from, size_t rowBytes, size_t rowCount) override {
        const ContextScope scope(context_);
        if (const Capture* capture = Capture::ofThread())
            return capture->copy({sideOf(from), sideOf(to), rowBytes, rowCount});
        if (rowCount == 1 && copyStaged(to, from, rowBytes)) return;
        const std::array blocks{to.memory, from.memory};
        const auto copyThem = [&] { copyRows(to, from, rowBytes, rowCount); };
        if (!to.isOnHost && !from.isOnHost) return enqueue(blocks, copyThem);
        // The driver may wait for earlier kernels here, so the lock is not held.
        flush();
        copyThem();
        if (from.isOnHost) enqueue(blocks, [] {});
    }

    void runNatively(std::span<const Memory> blocks, const std::function<void()>& work) override {
        if (!blocks.empty()) Capture::refuse("uses cuBLAS or cuFFT");
        enqueue(blocks, work);
    }

    void handOver(void* theirs) override { order(nullptr, static_cast<cuda::Queue>(theirs)); }
    void takeOver(void* theirs) override { order(static_cast<cuda::Queue>(theirs), nullptr); }

    std::shared_ptr<void> expose(Memory block) override {
        std::shared_ptr<void> exposure;
        {
            const std::lock_guard lock(queueMutex_);
            exposed_.insert(block);
        }
        exposure.reset(block, [this](Memory same) {
            const std::lock_guard lock(queueMutex_);
            exposed_.erase(exposed_.find(same));
        });
        flush();
        return exposure;
    }

    Buffer takeMailbox(size_t bytes) override {
        return bytes <= Mailboxes::bytesOfEach ? mailboxes_.pool.take(Mailboxes::bytesOfEach)
                                               : Buffer();
    }

    size_t pageBytes() override {
        foundPages_.run([&] {
            const ContextScope scope(context_);
            pages_ = std::make_unique<cuda::Pages>(number_);
        });
        return pages_->pageBytes();
    }

    std::unique_ptr<SparseMemory> reserve(size_t bytes) override {
        return pageBytes() > 0 ? std::make_unique<Sparse>(*this, bytes) : nullptr;
    }

    bool copyFromPeer(const Rows& to, Device& other, const Rows& from, size_t bytes) override {
        auto* peer = dynamic_cast<CudaDevice*>(&other);
        int canAccess = 0;
        if (peer) driver().cuDeviceCanAccessPeer(&canAccess, number_, peer->number_);
        if (!canAccess) return false;
        // The driver puts the copy after the work of both contexts, and before their later work.
        peer->enqueue({&from.memory, 1}, [] {});
        enqueue({&to.memory, 1}, [&] {
            const int status = driver().cuCtxEnablePeerAccess.unchecked(peer->context_.get(), 0);
            if (status != cuda::peerIsEnabled) cuda::check("cuCtxEnablePeerAccess", status);
            driver().cuMemcpyPeer(addressOf(to.memory, to.offset), context_.get(),
                                  addressOf(from.memory, from.offset), peer->context_.get(), bytes);
        });
        return true;
    }

    std::shared_ptr<void> pin(void* memory, size_t bytes) override {
        const ContextScope scope(context_);
        // Without it, transfers are only slower.
        if (driver().cuMemHostRegister.unchecked(memory, bytes, cuda::forAllContexts) != 0)
            return nullptr;
        return {memory, [this](void* same) {
                    reportingFailure([&] {
                        const ContextScope again(context_);
                        driver().cuMemHostUnregister(same);
                    });
                }};
    }

    void copyInLane(int lane, const Rows& to, const Rows& from, size_t bytes) override {
        const ContextScope scope(context_);
        if (from.isOnHost)
            driver().cuMemcpyHtoDAsync(addressOf(to.memory, to.offset), hostAddressOf(from), bytes,
                                       lanes_.queueOf(lane));
        else
            driver().cuMemcpyDtoHAsync(hostAddressOf(to), addressOf(from.memory, from.offset),
                                       bytes, lanes_.queueOf(lane));
    }

    void joinLane(int lane) override {
        enqueue({}, [&] { lanes_.join(lane); });
    }

    void finishLanes() override {
        const ContextScope scope(context_);
        lanes_.finish();
    }

    void finish() override {
        Capture::refuse("waits for the device");
        const ContextScope scope(context_);
        flush();
        driver().cuStreamSynchronize(nullptr);
    }

    bool isIdle() override {
        const ContextScope scope(context_);
        flush();
        const int status = driver().cuStreamQuery.unchecked(nullptr);
        if (status != cuda::notReady) cuda::check("cuStreamQuery", status);
        return status == 0;
    }

    std::unique_ptr<Timing> time(const std::function<void()>& work) override {
        if (Capture::ofThread()) {
            work();
            return nullptr;
        }
        auto timing = std::make_unique<cuda::EventTiming>(context_, sharesMemory_);
        enqueue({}, [&] { timing->mark(); });
        work();
        try {
            enqueue({}, [&] { timing->mark(); });
        } catch (const Failure& cause) {
            throw Interrupted(cause.what(), cause.code);
        }
        return timing;
    }

    /// `ptxOf` gives the text for what the driver and the GPU can take.
    template <typename PtxOf> cuda::Function compile(const std::string& name, const PtxOf& ptxOf) {
        // This comes first, as it fails with the true cause once the exit has torn NVRTC down too.
        const ContextScope scope(context_);
        const std::string ptx = ptxOf(level_);
        cuda::Function function = nullptr;
        driver().cuModuleGetFunction(&function, loadPtx(ptx.c_str()), name.c_str());
        return function;
    }

private:
    class Sparse final : public SparseMemory {
    public:
        Sparse(CudaDevice& device, size_t bytes) : device_(device) {
            const ContextScope scope(device.context_);
            space_ = std::make_unique<cuda::AddressSpace>(*device.pages_, bytes);
            const std::lock_guard lock(device.queueMutex_);
            device.lastUses_.watch(std::bit_cast<Memory>(space_->start()));
        }
        Sparse(const Sparse&) = delete;
        ~Sparse() override {
            device_.forget(std::bit_cast<Memory>(space_->start()));
            reportingFailure([&] { whileIdle([&] { space_.reset(); }); });
        }

        Memory memory() const override { return std::bit_cast<Memory>(space_->start()); }
        void commit(size_t offset, size_t bytes) override {
            whileIdle([&] { device_.pool().withRoom([&] { space_->commit(offset, bytes); }); });
        }

    private:
        template <typename Change> void whileIdle(const Change& change) {
            const ContextScope scope(device_.context_);
            device_.finishLanes();
            device_.finish();
            change();
        }

        CudaDevice& device_;
        std::unique_ptr<cuda::AddressSpace> space_;
    };

    void forget(Memory memory) noexcept {
        reportingFailure([&] {
            const std::lock_guard lock(queueMutex_);
            lastUses_.forget(memory);
            repeats_.flush();
        });
    }

    std::unique_ptr<observe::DeviceClock> makeClock() override {
        return std::make_unique<cuda::EventClock>(context_.get());
    }

    void order(cuda::Queue first, cuda::Queue then) {
        sharesMemory_ = true;
        flush();
        if (first == then) return;
        const ContextScope scope(context_);
        cuda::Event event = nullptr;
        driver().cuEventCreate(&event, cuda::untimedEvent);
        const std::unique_ptr<cuda::EventObject, int (*)(cuda::Event)> owner(
            event, driver().cuEventDestroy.unchecked);
        driver().cuEventRecord(event, first);
        driver().cuStreamWaitEvent(then, event, 0);
    }

    void flush() {
        const std::lock_guard lock(queueMutex_);
        repeats_.flush();
    }

    // The context must be current for the next four.

    bool copyStaged(const Rows& to, const Rows& from, size_t bytes) {
        if (to.isOnHost == from.isOnHost || bytes < cuda::StagedCopier::fewestBytes) return false;
        const Rows& onDevice = from.isOnHost ? to : from;
        // The clock is the default stream's, so it would not see a transfer beside that.
        if (watchOptions().timesDevices()) finish();
        std::unique_lock lock(queueMutex_);
        cuda::Event lastUse =
            sharesMemory_ ? lastUses_.afterAll() : lastUses_.after(onDevice.memory);
        lock.unlock();
        return stagedCopier_.copy(context_.get(), {addressOf(onDevice.memory, onDevice.offset),
                                                   hostAddressOf(from.isOnHost ? from : to), bytes,
                                                   from.isOnHost, lastUse});
    }

    static void copyRows(const Rows& to, const Rows& from, size_t rowBytes, size_t rowCount) {
        if (rowCount > 1 && std::max(to.pitch, from.pitch) <= INT32_MAX) {
            const cuda::Copy2d copy{sideOf(from), sideOf(to), rowBytes, rowCount};
            driver().cuMemcpy2DUnaligned(&copy);
            return;
        }
        for (size_t row = 0; row < rowCount; ++row)
            copyRow({to.memory, to.offset + row * to.pitch, 0, to.isOnHost},
                    {from.memory, from.offset + row * from.pitch, 0, from.isOnHost}, rowBytes);
    }

    static void copyRow(const Rows& to, const Rows& from, size_t bytes) {
        if (from.isOnHost)
            driver().cuMemcpyHtoD(addressOf(to.memory, to.offset), hostAddressOf(from), bytes);
        else if (to.isOnHost)
            driver().cuMemcpyDtoH(hostAddressOf(to), addressOf(from.memory, from.offset), bytes);
        else
            driver().cuMemcpyDtoD(addressOf(to.memory, to.offset),
                                  addressOf(from.memory, from.offset), bytes);
    }

    static cuda::Module loadPtx(const char* ptx) {
        std::array<char, 4096> log{};
        std::array options{cuda::jitErrorLog, cuda::jitErrorLogBytes};
        std::array<void*, 2> values{log.data(), std::bit_cast<void*>(log.size() - 1)};
        cuda::Module module = nullptr;
        try {
            driver().cuModuleLoadDataEx(&module, ptx, options.size(), options.data(),
                                        values.data());
        } catch (const Failure& failure) {
            if (!log[0]) throw;
            throw Failure(concat(failure.what(), '\n', log.data()));
        }
        return module;
    }

    /// Null if the kernel must be compiled here.
    const cuda::PtxEntries* entriesOf(const KernelSource& kernel) {
        if (!kernel.image || !cuda::takesEmbeddedPtx(level_, *kernel.image->file)) return nullptr;
        const module::Compressed& ptx = kernel.module->ptx.at(kernel.record->ptx);
        const std::lock_guard lock(mutex_);
        if (!ptxEntries_.contains(&ptx)) ptxEntries_.try_emplace(&ptx, ptx.text());
        return &ptxEntries_.at(&ptx);
    }

    int number_;
    gpu::Target target_ = gpu::Target::cuda();
    gpu::PtxLevel level_;
    cuda::PrimaryContext context_;
    cuda::StagedCopier stagedCopier_;
    Mailboxes mailboxes_{context_};
    Once foundPages_;
    std::unique_ptr<cuda::Pages> pages_;
    cuda::Lanes lanes_;

    /// Other code then relies on the order of the default stream.
    std::atomic<bool> sharesMemory_ = false;
    std::mutex queueMutex_;
    std::multiset<Memory> exposed_;
    cuda::LastUses lastUses_;
    cuda::Graphs graphs_{context_};
    cuda::Repeats repeats_{graphs_, cuda::PackedLaunch::keyBytes};

    std::mutex mutex_;
    std::map<const module::Compressed*, cuda::PtxEntries> ptxEntries_;
};

class CudaCode final : public DeviceCode {
public:
    CudaCode(CudaDevice& device, const KernelSource& kernel, const cuda::PtxEntries* embedded)
        : device_(device), kernel_(kernel), embedded_(embedded),
          schedules_(embedded ? nullptr
                              : std::make_unique<gpu::Schedules>(kernel.ir, device.target(),
                                                                 kernel.known)),
          planner_(embedded ? kernel.record->cuda : schedules_->plan(), kernel.traits,
                   device.target().processors) {}

    const codegen::Planner& planner() const override { return planner_; }
    void compile(codegen::Variant variant) override { functionOf(variant); }
    bool isCompiled(codegen::Variant variant) const override { return functions_.has(variant); }

    void launch(const codegen::Launch& launch, std::span<const std::byte> arguments,
                std::span<const Memory> buffers) override {
        std::array<Memory, codegen::mostBuffers> starts; // NOLINT(*-member-init): see addressesFor
        const std::span addresses = addressesFor(launch.variant, arguments, buffers, starts);
        const bool isInMemory = planner_.plan().argumentsInMemory;
        const Buffer block = isInMemory ? device_.upload(arguments) : Buffer();
        Memory blockAddress = block.memory();
        if (isInMemory) arguments = std::as_bytes(std::span(&blockAddress, 1));

        constexpr int64_t mostShortCost = 1024;
        device_.launch({functionOf(launch.variant), launch, arguments, addresses}, buffers,
                       kernel_.traits.cost <= mostShortCost);
    }

private:
    /// Gives the buffers, or as much of `room` with the addresses of their views' first elements.
    std::span<const Memory> addressesFor(codegen::Variant variant,
                                         std::span<const std::byte> arguments,
                                         std::span<const Memory> buffers,
                                         std::span<Memory> room) const {
        const auto* positions = planner_.recordOf(variant).as<module::GpuPositions>();
        if (!positions || !positions->startsAtViews) return buffers;
        const codegen::ArgumentLayout& layout = kernel_.layout;
        for (int index = 0; index < std::ssize(kernel_.ir.parameters); ++index)
            for (const int buffer : {layout.bufferOf(index), layout.oldBufferOf(index)}) {
                if (buffer < 0) continue;
                const int64_t offset = codegen::viewIn(arguments, layout.offsetOf(index)).offset;
                room[buffer] = std::bit_cast<Memory>(
                    addressOf(buffers[buffer], offset * kernel_.ir.parameters[index].element.size));
            }
        return room.first(buffers.size());
    }

    cuda::Function functionOf(codegen::Variant variant) {
        return functions_.get(variant, [&] {
            const observe::Span span(observe::Kind::Compile, "compile " + kernel_.ir.name);
            const std::string name =
                codegen::entryName(kernel_.ir.name, planner_.recordOf(variant).name);
            return device_.compile(name, [&](gpu::PtxLevel level) {
                return embedded_ ? embedded_->moduleOf(name)
                                 : cuda::compiledPtx(level, *schedules_, variant);
            });
        });
    }

    CudaDevice& device_;
    const KernelSource& kernel_;
    // It has one of these: brcc's code, or the means to make its own.
    const cuda::PtxEntries* embedded_;
    std::unique_ptr<gpu::Schedules> schedules_;
    gpu::GridPlanner planner_;
    CompiledVariants<cuda::Function> functions_;
};

std::unique_ptr<DeviceCode> CudaDevice::load(const KernelSource& kernel) {
    return std::make_unique<CudaCode>(*this, kernel, entriesOf(kernel));
}

} // namespace

Devices findCudaDevices() {
    driver().cuInit(0);
    int count = 0;
    driver().cuDeviceGetCount(&count);
    if (count == 0) throw Failure("the driver has no device");
    Devices devices;
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        int device = 0;
        std::array<char, 256> model{};
        size_t memoryBytes = 0;
        driver().cuDeviceGet(&device, ordinal);
        driver().cuDeviceGetName(model.data(), model.size() - 1, device);
        driver().cuDeviceTotalMem(&memoryBytes, device);
        devices.push_back(new CudaDevice(device, model.data(), memoryBytes));
    }
    return devices;
}

bool canRunAnnouncedFiles() {
    int first = 0;
    driver().cuDeviceGet(&first, 0);
    return cuda::hasPtxForAnnouncedFiles(cuda::levelOfDevice(first));
}

} // namespace brook::runtime
