#include "device/opencl/kernel_code.h"

#include "base/failure.h"
#include "codegen/emit/gpu_source.h"
#include "codegen/gpu/grid_plan.h"
#include "codegen/gpu/map_to_threads.h"
#include "codegen/gpu/page_tables.h"
#include "device/compiled_variants.h"

#include <algorithm>

namespace brook::runtime::opencl {
namespace {

using codegen::Variant;

/// One variant, compiled for one size of group.
struct Compiled {
    /// Null if the variant does not fit the device, and another must stand in for it.
    cl_kernel kernel = nullptr;
    /// For the size of its groups.
    std::unique_ptr<gpu::GridPlanner> planner;
    size_t maxGroupSize = 0; ///< As the driver gives it for this kernel.
    bool argumentsInMemory = false;
    Buffer tables; ///< If they are too large for constant memory.
};

/// The code is its own planner, since a variant's group size is known only once that is compiled.
class KernelCode final : public DeviceCode, private gpu::GridPlanner {
public:
    KernelCode(KernelDevice& device, const KernelSource& kernel)
        : GridPlanner(
              gpu::Schedules(kernel.ir, device.capabilities().target(), kernel.known).plan(),
              kernel.traits, device.capabilities().target().processors),
          device_(device), kernel_(kernel) {}

    const codegen::Planner& planner() const override { return *this; }
    void compile(Variant variant) override {
        compiled(variant);
        if (!device_.pagedMemories().isEmpty()) compiled(variant, /*isPaged=*/true);
    }
    bool isCompiled(Variant variant) const override {
        return flat_.code.has(variant) &&
               (device_.pagedMemories().isEmpty() || paged_.code.has(variant));
    }

    void launch(const codegen::Launch& launch, std::span<const std::byte> arguments,
                std::span<const Memory> buffers) override {
        if (device_.pagedMemories().isEmpty())
            return run(compiled(launch.variant), launch, arguments, buffers);
        std::vector<Memory> placed;
        gpu::PagedBuffers flags{};
        for (Memory each : buffers) {
            const auto [buffer, isPaged] = device_.pagedMemories().place(each);
            flags[placed.size() / 32] |= uint32_t{isPaged} << placed.size() % 32;
            placed.push_back(buffer);
        }
        const bool isPaged = flags != gpu::PagedBuffers{};
        std::vector<std::byte> all(arguments.begin(), arguments.end());
        if (isPaged) std::ranges::copy(std::as_bytes(std::span(flags)), std::back_inserter(all));
        run(compiled(launch.variant, isPaged), launch, all, placed);
    }

private:
    /// For buffers of one kind.
    struct Variants {
        CompiledVariants<const Compiled*> code;
        std::array<Compiled, module::mostVariants> owned;
    };

    void run(const Compiled& code, const codegen::Launch& launch,
             std::span<const std::byte> arguments, std::span<const Memory> buffers) {
        std::unique_lock lock(mutex_); // A cl_kernel holds its arguments.
        const auto setBuffer = [&](size_t index, Memory memory) {
            loader().clSetKernelArg(code.kernel, index, sizeof memory, &memory);
        };
        Buffer block;
        if (code.argumentsInMemory) {
            block = device_.upload(arguments);
            setBuffer(0, block.memory());
        } else {
            loader().clSetKernelArg(code.kernel, 0, arguments.size(), arguments.data());
        }
        for (size_t index = 0; index < buffers.size(); ++index)
            setBuffer(1 + index, buffers[index]);
        if (code.tables.memory()) setBuffer(1 + buffers.size(), code.tables.memory());
        if (enqueue(code, launch)) return;
        lock.unlock();
        try {
            device_.finish();
        } catch (const Failure& cause) {
            throw Interrupted(cause.what());
        }
    }

    void planMap(Variant variant, const codegen::Work& work,
                 const codegen::Launcher& run) const override {
        // Only tiles need groups of one size, and the general variant can do what they do.
        if (!compiled(variant).kernel) variant = general();
        compiled(variant).planner->planMap(variant, work, run);
    }

    codegen::Launch planReductionPass(Variant variant, const codegen::Work& work) const override {
        return compiled(variant).planner->planReductionPass(variant, work);
    }

    // NVIDIA's driver gives 256 as the limit of kernels that run well in groups of 1024. So a
    // size that the source asks for is tried, and the limit only explains a failure.
    bool enqueue(const Compiled& code, const codegen::Launch& launch) try {
        return device_.enqueue(code.kernel, launch);
    } catch (const Failure& cause) {
        if (static_cast<size_t>(launch.groupSize) <= code.maxGroupSize) throw;
        throw Failure(
            concat(describeLimit(code), ", not ", launch.groupSize, " (", cause.what(), ')'),
            BR_ERROR_NOT_SUPPORTED);
    }

    const gpu::Target& target() const { return device_.capabilities().target(); }

    std::string describeLimit(const Compiled& code) const {
        return concat(device_.name(), " runs it in groups of at most ", code.maxGroupSize);
    }

    const Compiled& compiled(Variant variant, bool isPaged = false) const {
        Variants& variants = isPaged ? paged_ : flat_;
        return *variants.code.get(variant, [&] {
            const observe::Span span(observe::Kind::Compile, "compile " + kernel_.ir.name);
            Compiled code = device_.pool().withRoom([&] { return fitted(variant, isPaged); });
            return &(variants.owned[indexOf(variant)] = std::move(code));
        });
    }

    /// Halves the group until the variant fits, unless the source sets the size.
    Compiled fitted(Variant variant, bool isPaged) const {
        const bool hasOwnSize = kernel_.traits.groupSize > 0;
        for (gpu::Target smaller = target();; smaller.groupSize /= 2) {
            const gpu::Schedules schedules(kernel_.ir, smaller, kernel_.known);
            const std::vector<module::GpuVariant>& offered = schedules.plan().variants;
            const auto found =
                std::ranges::find(offered, recordOf(variant).name, &module::GpuVariant::name);
            if (found == offered.end()) return {};
            const codegen::Entry entry =
                gpu::mapToThreads(schedules, static_cast<Variant>(found - offered.begin()));
            std::string problem = device_.capabilities().whyTooLarge(entry);
            if (problem.empty()) {
                Compiled code = build(isPaged ? gpu::withPageTables(entry) : entry);
                module::GpuPlan fitting = plan(); // So that the variant keeps its index.
                fitting.groupSize = smaller.groupSize;
                fitting.variants[indexOf(variant)] = *found;
                code.planner =
                    std::make_unique<gpu::GridPlanner>(fitting, kernel_.traits, smaller.processors);
                if (hasOwnSize || static_cast<size_t>(entry.groupSize) <= code.maxGroupSize)
                    return code;
                problem = describeLimit(code);
                loader().clReleaseKernel(code.kernel);
            }
            if (hasOwnSize || smaller.groupSize == 1)
                throw Failure(problem, BR_ERROR_NOT_SUPPORTED);
        }
    }

    Compiled build(const codegen::Entry& entry) const {
        const emit::PrintOptions options = emit::printOptionsFor(target(), entry);
        const bool fastMath = kernel_.ir.fastMath;
        const Program program = device_.build(emit::preludeOf(options.language, fastMath) +
                                                  emit::formulasOf(kernel_.ir, target()) +
                                                  emit::printEntry(entry, options),
                                              fastMath);
        Compiled code;
        code.argumentsInMemory = options.argumentsInMemory;
        if (options.tablesInMemory)
            code.tables = device_.upload(emit::packTables(entry.function).bytes);
        code.kernel = loader().clCreateKernel(program.get(), entry.name.c_str());
        loader().clGetKernelWorkGroupInfo(code.kernel, device_.id(), CL_KERNEL_WORK_GROUP_SIZE,
                                          sizeof code.maxGroupSize, &code.maxGroupSize, nullptr);
        return code;
    }

    KernelDevice& device_;
    const KernelSource& kernel_;
    std::mutex mutex_;
    mutable Variants flat_;
    mutable Variants paged_;
};

} // namespace

std::unique_ptr<DeviceCode> makeKernelCode(KernelDevice& device, const KernelSource& kernel) {
    device.capabilities().require(kernel.ir);
    return std::make_unique<KernelCode>(device, kernel);
}

} // namespace brook::runtime::opencl
