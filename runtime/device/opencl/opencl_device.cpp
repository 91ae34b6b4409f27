#include "device/opencl/opencl_device.h"

#include "base/failure.h"
#include "codegen/gpu/page_tables.h"
#include "device/opencl/copies.h"
#include "device/opencl/kernel_code.h"
#include "device/opencl/marker_clock.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>

namespace brook::runtime {
namespace {

using opencl::bufferOf;
using opencl::infoOf;
using opencl::loader;

/// The device for each context that has been made or met.
struct Contexts {
    std::mutex mutex;
    std::map<std::pair<cl_context, cl_device_id>, Device*> devices;
};

Contexts& contexts() {
    static Contexts& all = *new Contexts;
    return all;
}

/// At exit, a driver for CPUs destroys its globals before those of the program that are older, and
/// crashes if their destructors then use it. A handler that is registered after a part of the
/// driver has started runs just before that part ends.
template <int Part> struct EndAtExit {
    static void watch() {
        [[maybe_unused]] static const int status = std::atexit([] { hasCome = true; });
    }
    static void requireNotYet() {
        if (hasCome)
            throw Failure("the OpenCL driver has shut down, because the program is exiting");
    }
    static inline std::atomic<bool> hasCome = false;
};
using EndOfCompiler = EndAtExit<0>;
using EndOfIntelRuntime = EndAtExit<1>; ///< The other drivers can still launch.

class OpenClDevice final : public opencl::KernelDevice {
public:
    /// Without a context, it makes its own when it is first used.
    explicit OpenClDevice(cl_device_id device, cl_context context = nullptr)
        : KernelDevice("opencl", opencl::textOf(device, CL_DEVICE_NAME),
                       infoOf<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE)),
          device_(device), capabilities_(device), context_(context) {
        if (capabilities_.isIntelCpu()) EndOfIntelRuntime::watch();
    }

    detail::MemoryKind memoryKind() const override { return detail::OpenClMemory; }
    bool isGpu() const override { return capabilities_.isGpu(); }
    FusionMethod fusionMethod() const override { return FusionMethod::OneKernel; }
    int mostParameterBytes() const override { return capabilities_.target().maxParameterBytes; }
    cl_device_id id() const override { return device_; }
    const opencl::Capabilities& capabilities() const override { return capabilities_; }

    std::unique_ptr<DeviceCode> load(const KernelSource& kernel) override {
        return opencl::makeKernelCode(*this, kernel);
    }

    Memory allocate(size_t bytes) override {
        start();
        std::unique_ptr<std::remove_pointer_t<cl_mem>, cl_int (*)(cl_mem)> owner(
            loader().clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr),
            loader().clReleaseMemObject.unchecked);
        // Drivers put off allocating, and then fail where the pool cannot help.
        cl_mem buffer = owner.get();
        const Lock lock = lockToEnqueue();
        loader().clEnqueueMigrateMemObjects(
            queue_, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, nullptr);
        return owner.release();
    }

    void release(Memory memory, size_t /*bytes*/) noexcept override {
        if (const cl_int status = loader().clReleaseMemObject.unchecked(bufferOf(memory)))
            std::fprintf(stderr, "brook: error: clReleaseMemObject failed: OpenCL error %d\n",
                         status);
    }

    void zero(Memory memory, size_t bytes) override {
        // The pool's blocks are whole multiples of this pattern, which fills faster than one byte.
        const std::array<char, 16> zeros{};
        const size_t rounded =
            std::max<size_t>((bytes + zeros.size() - 1) / zeros.size(), 1) * zeros.size();
        const Lock lock = lockToEnqueue();
        loader().clEnqueueFillBuffer(queue_, bufferOf(memory), zeros.data(), zeros.size(), 0,
                                     rounded, 0, nullptr, nullptr);
    }

    void copy(const Rows& to, const Rows& from, size_t rowBytes, size_t rowCount) override {
        const auto placed = [&](const Rows& rows) {
            return pagedMemories().place(rows, (rowCount - 1) * rows.pitch + rowBytes);
        };
        const std::array sides{placed(to), placed(from)};
        // A transfer blocks, so it waits for earlier work before it takes the lock.
        const bool isTransfer = to.isOnHost || from.isOnHost;
        if (isTransfer) finish();
        const Lock lock = isTransfer ? Lock(queueMutex_) : lockToEnqueue();
        opencl::enqueueCopy(queue_, sides[0], sides[1], rowBytes, rowCount);
    }

    size_t pageBytes() override { return size_t{1} << gpu::pageBits; }
    bool hasSlowPages() const override { return true; }
    std::unique_ptr<SparseMemory> reserve(size_t bytes) override {
        return pagedMemories().reserve(bytes);
    }
    Memory nativeMemoryOf(Memory block) override { return pagedMemories().place(block).buffer; }

    void handOver(void* theirs) override {
        if (!theirs) return finish();
        start();
        order(queue_, static_cast<cl_command_queue>(theirs));
    }

    void takeOver(void* theirs) override {
        start();
        if (theirs) order(static_cast<cl_command_queue>(theirs), queue_);
    }

    void finish() override {
        if (const Event marker = markerAfterAllWork())
            loader().clWaitForEvents(1, std::array{marker.get()}.data());
    }

    bool isIdle() override {
        const Event marker = markerAfterAllWork();
        const cl_int status = marker ? opencl::statusOf(marker.get()) : CL_COMPLETE;
        opencl::check("a kernel", std::min(status, CL_COMPLETE));
        return status == CL_COMPLETE;
    }

    // Timing waits for the queue, which may be waiting for another program's.
    std::unique_ptr<Timing> time(const std::function<void()>& work) override {
        if (!isJoined_) return Device::time(work);
        work();
        return nullptr;
    }

    opencl::Program build(const std::string& source, bool fastMath) override {
        if (capabilities_.isIntelCpu()) EndOfIntelRuntime::requireNotYet();
        if (capabilities_.isCpu()) EndOfCompiler::requireNotYet();
        start();
        opencl::Program program = opencl::buildProgram(
            context_, device_, source, capabilities_.buildOptions(fastMath),
            // PoCL has a cache of its own, and compiles a second time to give a binary.
            capabilities_.target().emulatesThreads ? nullptr : &CodeCache::shared());
        if (capabilities_.isCpu()) EndOfCompiler::watch();
        return program;
    }

    bool enqueue(cl_kernel kernel, const codegen::Launch& launch) override {
        if (capabilities_.isIntelCpu()) EndOfIntelRuntime::requireNotYet();
        const std::array<int64_t, 3>& grid = launch.grid;
        const std::array<size_t, 3> group{static_cast<size_t>(launch.groupSize), 1, 1};
        const std::array<size_t, 3> threads{grid[0] * group[0], static_cast<size_t>(grid[1]),
                                            static_cast<size_t>(grid[2])};
        const Lock lock = lockToEnqueue();
        loader().clEnqueueNDRangeKernel(queue_, kernel, 3, nullptr, threads.data(), group.data(), 0,
                                        nullptr, nullptr);
        // PoCL compiles on its own threads, which crash if the program ends meanwhile.
        return !capabilities_.isCpu() && loader().clFlush.unchecked(queue_) == CL_SUCCESS;
    }

private:
    using Lock = std::unique_lock<std::mutex>;
    using Event = std::shared_ptr<_cl_event>;

    static Event markerIn(cl_command_queue queue) {
        return {opencl::enqueueMarker(queue), loader().clReleaseEvent.unchecked};
    }

    Lock lockToEnqueue() {
        Lock lock(queueMutex_);
        hasUnmarkedWork_ = true;
        return lock;
    }

    /// Null if there has been none. Unlike clFinish, waiting for it needs no lock.
    Event markerAfterAllWork() {
        const Lock lock(queueMutex_);
        if (hasUnmarkedWork_) marker_ = markerIn(queue_);
        hasUnmarkedWork_ = false;
        return marker_;
    }

    std::unique_ptr<observe::DeviceClock> makeClock() override {
        start();
        return std::make_unique<opencl::MarkerClock>([this] {
            const std::lock_guard lock(queueMutex_);
            return opencl::enqueueMarker(queue_);
        });
    }

    void order(cl_command_queue first, cl_command_queue then) {
        if (opencl::infoOf<cl_context>(first, CL_QUEUE_CONTEXT) !=
            opencl::infoOf<cl_context>(then, CL_QUEUE_CONTEXT))
            throw Failure("the queue belongs to another OpenCL context than the stream");
        isJoined_ = true;
        const Lock lock = lockToEnqueue();
        const Event marker = markerIn(first);
        loader().clEnqueueBarrierWithWaitList(then, 1, std::array{marker.get()}.data(), nullptr);
    }

    void start() {
        started_.run([&] {
            if (!context_) {
                context_ = loader().clCreateContext(nullptr, 1, &device_, nullptr, nullptr);
                const std::lock_guard lock(contexts().mutex);
                contexts().devices[{context_, device_}] = this;
            }
            queue_ = loader().clCreateCommandQueue(
                context_, device_, watchOptions().timesDevices() ? CL_QUEUE_PROFILING_ENABLE : 0);
        });
    }

    cl_device_id device_;
    opencl::Capabilities capabilities_;

    Once started_;
    cl_context context_ = nullptr;
    cl_command_queue queue_ = nullptr;
    /// NVIDIA's driver can crash when threads use one queue at once.
    std::mutex queueMutex_;
    Event marker_;
    bool hasUnmarkedWork_ = false;
    std::atomic<bool> isJoined_ = false;
};

void addDevices(cl_platform_id platform, Devices& devices) {
    cl_uint count = 0;
    loader().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    std::vector<cl_device_id> found(count);
    loader().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, found.data(), nullptr);
    for (cl_device_id device : found) devices.push_back(new OpenClDevice(device));
}

} // namespace

Device& deviceOfOpenClQueue(void* queue) {
    auto* const context =
        infoOf<cl_context>(static_cast<cl_command_queue>(queue), CL_QUEUE_CONTEXT);
    auto* const id = infoOf<cl_device_id>(static_cast<cl_command_queue>(queue), CL_QUEUE_DEVICE);
    const std::lock_guard lock(contexts().mutex);
    Device*& device = contexts().devices[{context, id}];
    if (!device) {
        loader().clRetainContext(context);
        device = new OpenClDevice(id, context);
    }
    return *device;
}

bool isOpenClAccelerator(const Device& device) {
    const auto* ours = dynamic_cast<const OpenClDevice*>(&device);
    return ours && !ours->isGpu() && !ours->capabilities().isCpu();
}

Devices findOpenClDevices() {
    cl_uint count = 0;
    if (loader().clGetPlatformIDs.unchecked(0, nullptr, &count) != CL_SUCCESS || count == 0)
        throw Failure("no OpenCL platform is installed");
    std::vector<cl_platform_id> platforms(count);
    loader().clGetPlatformIDs(count, platforms.data(), nullptr);
    Devices devices;
    std::string lastReason;
    for (cl_platform_id platform : platforms) {
        try {
            addDevices(platform, devices);
        } catch (const Failure& failure) {
            lastReason = failure.what(); // One broken platform must not hide the others.
        }
    }
    if (devices.empty())
        throw Failure(concat("no OpenCL platform has a device (", lastReason, ')'));
    std::ranges::stable_partition(devices, &Device::isGpu);
    return devices;
}

} // namespace brook::runtime
