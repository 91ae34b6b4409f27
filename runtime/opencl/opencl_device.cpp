#include "opencl/opencl_device.h"

#include "compiled_variants.h"
#include "failure.h"
#include "gpu/grid_plan.h"
#include "gpu/map_to_threads.h"
#include "loaded_kernel.h"
#include "opencl/loader.h"
#include "opencl/marker_clock.h"
#include "opencl/program.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdio>

namespace brook::runtime {
namespace {

using opencl::infoOf;
using opencl::loader;

gpu::Target targetOf(cl_device_id device) {
    gpu::Target target = gpu::Target::openCl();
    const size_t mostThreads =
        std::min(infoOf<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                 infoOf<std::array<size_t, 16>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES)[0]);
    target.groupSize =
        static_cast<int>(std::bit_floor(std::min<size_t>(mostThreads, target.groupSize)));
    target.emulatesThreads =
        (infoOf<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) == 0;
    return target;
}

bool usesDoubles(const ir::Kernel& kernel) {
    const auto isDouble = [](const ir::ValueInfo& value) { return value.type == ir::Scalar::F64; };
    return std::ranges::any_of(kernel.body.values, isDouble) ||
           std::ranges::any_of(kernel.combine.values, isDouble);
}

cl_mem bufferOf(Memory memory) { return static_cast<cl_mem>(memory); }

/// The device for each context that has been made or met.
struct Contexts {
    std::mutex mutex;
    std::map<std::pair<cl_context, cl_device_id>, Device*> devices;
};

Contexts& contexts() {
    static Contexts& all = *new Contexts;
    return all;
}

class OpenClDevice final : public Device {
public:
    /// Without a context, it makes its own when it is first used.
    explicit OpenClDevice(cl_device_id device, cl_context context = nullptr)
        : Device("opencl", infoOf<std::array<char, 1024>>(device, CL_DEVICE_NAME).data(),
                 infoOf<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE)),
          device_(device),
          isGpu_((infoOf<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) == 0),
          target_(targetOf(device)), context_(context) {}

    bool isGpu() const override { return isGpu_; }
    FusionMethod fusionMethod() const override { return FusionMethod::OneKernel; }
    int mostParameterBytes() const override { return target_.maxParameterBytes; }
    const gpu::Target& target() const { return target_; }

    std::unique_ptr<DeviceCode> load(const LoadedKernel& kernel) override;

    Memory allocate(size_t bytes) override {
        start();
        std::unique_ptr<std::remove_pointer_t<cl_mem>, cl_int (*)(cl_mem)> owner(
            loader().clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr),
            loader().clReleaseMemObject.unchecked);
        // Drivers put off allocating, and then fail where the pool cannot help.
        cl_mem buffer = owner.get();
        const std::lock_guard lock(queueMutex_);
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
        const std::lock_guard lock(queueMutex_);
        loader().clEnqueueFillBuffer(queue_, bufferOf(memory), zeros.data(), zeros.size(), 0,
                                     rounded, 0, nullptr, nullptr);
    }

    void copy(const Rows& to, const Rows& from, size_t rowBytes, size_t rowCount) override {
        const std::lock_guard lock(queueMutex_);
        if (rowCount == 1) {
            copyRow(to, from, rowBytes);
            return;
        }
        const auto originOf = [](const Rows& rows) {
            return std::array<size_t, 3>{rows.offset % rows.pitch, rows.offset / rows.pitch, 0};
        };
        const auto toOrigin = originOf(to);
        const auto fromOrigin = originOf(from);
        const std::array<size_t, 3> region{rowBytes, rowCount, 1};
        if (from.isOnHost)
            loader().clEnqueueWriteBufferRect(queue_, bufferOf(to.memory), CL_TRUE, toOrigin.data(),
                                              fromOrigin.data(), region.data(), to.pitch, 0,
                                              from.pitch, 0, from.memory, 0, nullptr, nullptr);
        else if (to.isOnHost)
            loader().clEnqueueReadBufferRect(
                queue_, bufferOf(from.memory), CL_TRUE, fromOrigin.data(), toOrigin.data(),
                region.data(), from.pitch, 0, to.pitch, 0, to.memory, 0, nullptr, nullptr);
        else
            loader().clEnqueueCopyBufferRect(queue_, bufferOf(from.memory), bufferOf(to.memory),
                                             fromOrigin.data(), toOrigin.data(), region.data(),
                                             from.pitch, 0, to.pitch, 0, 0, nullptr, nullptr);
    }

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
        start();
        const std::lock_guard lock(queueMutex_);
        hasUnmarkedWork_ = false;
        loader().clFinish(queue_);
    }

    bool isIdle() override {
        // Another thread may be waiting for the queue.
        const std::unique_lock lock(queueMutex_, std::try_to_lock);
        if (!lock) return false;
        if (std::exchange(hasUnmarkedWork_, false)) {
            if (marker_) loader().clReleaseEvent(std::exchange(marker_, nullptr));
            marker_ = opencl::enqueueMarker(queue_);
        }
        const cl_int status = marker_ ? opencl::statusOf(marker_) : CL_COMPLETE;
        opencl::check("a kernel", std::min(status, CL_COMPLETE));
        return status == CL_COMPLETE;
    }

    cl_kernel compile(const gpu::GridPlanner& planner, mapping::Variant variant) {
        start();
        const observe::Span span(observe::Kind::Compile, "compile " + planner.kernel().name);
        const opencl::Program program = opencl::buildProgram(
            context_, device_, gpu::sourceOf(planner, variant), optionsFor(planner.kernel()),
            // PoCL has a cache of its own, and compiles a second time to give a binary.
            target_.emulatesThreads ? nullptr : &CodeCache::shared());
        return loader().clCreateKernel(program.get(),
                                       mapping::entryName(planner.kernel(), variant).c_str());
    }

    void enqueue(cl_kernel kernel, const mapping::Launch& launch) {
        const std::array<int64_t, 3>& grid = launch.grid;
        const std::array<size_t, 3> group{static_cast<size_t>(launch.groupSize), 1, 1};
        const std::array<size_t, 3> threads{grid[0] * group[0], static_cast<size_t>(grid[1]),
                                            static_cast<size_t>(grid[2])};
        const std::lock_guard lock(queueMutex_);
        loader().clEnqueueNDRangeKernel(queue_, kernel, 3, nullptr, threads.data(), group.data(), 0,
                                        nullptr, nullptr);
        hasUnmarkedWork_ = isGpu_;
        if (isGpu_ && loader().clFlush.unchecked(queue_) == CL_SUCCESS) return;
        // PoCL compiles on its own threads, which crash if the program ends meanwhile.
        try {
            loader().clFinish(queue_);
        } catch (const Failure& cause) {
            throw Interrupted(cause.what());
        }
    }

private:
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
        const std::lock_guard lock(queueMutex_);
        cl_event marker = opencl::enqueueMarker(first);
        const std::unique_ptr<_cl_event, cl_int (*)(cl_event)> owner(
            marker, loader().clReleaseEvent.unchecked);
        loader().clEnqueueBarrierWithWaitList(then, 1, &marker, nullptr);
        hasUnmarkedWork_ = true;
    }

    void start() {
        started_.run([&] {
            if (!context_) {
                context_ = loader().clCreateContext(nullptr, 1, &device_, nullptr, nullptr);
                const std::lock_guard lock(contexts().mutex);
                contexts().devices[{context_, device_}] = this;
            }
            queue_ = loader().clCreateCommandQueue(
                context_, device_,
                observe::settings().timesDevices() ? CL_QUEUE_PROFILING_ENABLE : 0);
        });
    }

    void copyRow(const Rows& to, const Rows& from, size_t bytes) {
        if (from.isOnHost)
            loader().clEnqueueWriteBuffer(queue_, bufferOf(to.memory), CL_TRUE, to.offset, bytes,
                                          static_cast<char*>(from.memory) + from.offset, 0, nullptr,
                                          nullptr);
        else if (to.isOnHost)
            loader().clEnqueueReadBuffer(queue_, bufferOf(from.memory), CL_TRUE, from.offset, bytes,
                                         static_cast<char*>(to.memory) + to.offset, 0, nullptr,
                                         nullptr);
        else
            loader().clEnqueueCopyBuffer(queue_, bufferOf(from.memory), bufferOf(to.memory),
                                         from.offset, to.offset, bytes, 0, nullptr, nullptr);
    }

    std::string optionsFor(const ir::Kernel& kernel) const {
        const bool dividesExactly =
            (infoOf<cl_device_fp_config>(device_, CL_DEVICE_SINGLE_FP_CONFIG) &
             CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
        if (kernel.fastMath) return "-w -cl-mad-enable";
        return dividesExactly ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
    }

    cl_device_id device_;
    bool isGpu_;
    gpu::Target target_;

    Once started_;
    cl_context context_ = nullptr;
    cl_command_queue queue_ = nullptr;
    /// NVIDIA's driver can crash when threads use one queue at once.
    std::mutex queueMutex_;
    cl_event marker_ = nullptr;
    bool hasUnmarkedWork_ = false;
};

/// Compiles each variant when it is first launched.
class OpenClCode final : public DeviceCode {
public:
    OpenClCode(OpenClDevice& device, const ir::Kernel& kernel)
        : device_(device), planner_(kernel, device.target()) {}

    const mapping::Planner& planner() const override { return planner_; }

    void compile(mapping::Variant variant) override { kernelOf(variant); }

    void launch(const mapping::Launch& launch, std::span<const std::byte> arguments,
                std::span<const Memory> buffers) override {
        cl_kernel kernel = kernelOf(launch.variant);
        const std::lock_guard lock(mutex_); // A cl_kernel holds its arguments.
        const auto setBuffer = [&](size_t index, Memory memory) {
            loader().clSetKernelArg(kernel, index, sizeof memory, &memory);
        };
        Buffer block;
        if (device_.target().passesArgumentsInMemory(static_cast<int>(arguments.size()),
                                                     buffers.size())) {
            block = device_.upload(arguments);
            setBuffer(0, block.memory());
        } else {
            loader().clSetKernelArg(kernel, 0, arguments.size(), arguments.data());
        }
        for (size_t index = 0; index < buffers.size(); ++index)
            setBuffer(1 + index, buffers[index]);
        device_.enqueue(kernel, launch);
    }

private:
    cl_kernel kernelOf(mapping::Variant variant) {
        return variants_.get(variant, [&] { return device_.compile(planner_, variant); });
    }

    OpenClDevice& device_;
    gpu::GridPlanner planner_;
    std::mutex mutex_;
    CompiledVariants<cl_kernel> variants_;
};

std::unique_ptr<DeviceCode> OpenClDevice::load(const LoadedKernel& kernel) {
    if (usesDoubles(kernel.ir) &&
        infoOf<cl_device_fp_config>(device_, CL_DEVICE_DOUBLE_FP_CONFIG) == 0)
        throw Failure(concat("it uses doubles, which ", name(), " lacks"), BR_ERROR_NOT_SUPPORTED);
    if (const int size = kernel.ir.groupSize;
        static_cast<size_t>(size) > infoOf<size_t>(device_, CL_DEVICE_MAX_WORK_GROUP_SIZE))
        throw Failure(concat(name(), " allows no group of ", size), BR_ERROR_NOT_SUPPORTED);
    return std::make_unique<OpenClCode>(*this, kernel.ir);
}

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
