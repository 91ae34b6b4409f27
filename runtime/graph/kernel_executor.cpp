#include "graph/executor.h"

#include "base/background.h"
#include "base/default_arithmetic.h"
#include "base/options.h"
#include "graph/sightings.h"
#include "graph/wiring.h"
#include "launch/launch.h"
#include "passes/fuse_tiles.h"

#include <algorithm>

namespace brook::runtime::graph {
namespace {

constexpr size_t mostKernels = 1024;
/// A program with such temporaries is not short, and may have no room for them.
constexpr size_t bytesWorthWaiting = size_t{2} << 30;

/// A CPU's OpenCL gets tiles only in tests, and small ones, which it compiles sooner.
passes::GroupLimits limitsOf(const Device& device, int rank) {
    // Swept on an H200. A volume's tile needs more threads to be wide in two dimensions.
    const passes::GroupLimits onGpu{rank == 3 ? 512 : 256, rank == 2 ? 32 : 16, 46 << 10};
    constexpr passes::GroupLimits onCpu{.threads = 128, .cells = 4, .sharedBytes = 30 << 10};
    return device.isGpu() ? onGpu : onCpu;
}

/// Whether a fused reduction would lose to its members in the general variant.
bool needsWideLoads(const LoadedKernel& reduction) {
    const auto has = [&](ir::ParameterKind kind) {
        return std::ranges::count(reduction.ir.parameters, kind, &ir::Parameter::kind) > 0;
    };
    using enum ir::ParameterKind;
    return has(Output) || has(Gather) || (has(Input) && !reduction.traits.isStreaming);
}

/// The kernel of one recipe, from its first sighting on.
struct Fused {
    Sightings sightings;
    std::atomic<bool> isWanted = false; ///< It has earned its compiling, and is kept for good.
    Once built;
    std::unique_ptr<LoadedKernel> kernel;
    std::atomic<const char*> whyNever = nullptr;
    Once failed;
    std::string failure;

    // Of a kernel that runs in tiles.
    std::optional<Positions> line; ///< Its positions.
    // A layer is the fewest consecutive groups that cover whole rows. Tiles count a step of the
    // slowest dimension as one row.
    int64_t groupsInLayer = 1;
    int64_t rowsInLayer = 1;
    int64_t rowsInStep = 1;
    std::optional<codegen::KnownCall> known;
    int64_t partialCount = 0; ///< If they end in a reduction.

    void runOnLine(ir::Kernel tiled, int64_t positions) {
        kernel = std::make_unique<LoadedKernel>(std::move(tiled));
        const Extents extents{static_cast<int32_t>(positions), 1, 1, 1};
        line = Positions::ofMap({1, extents, {}, extents});
    }

    /// To the groups that cover the slab. Those at its ends reach beyond it, and store values there
    /// that nothing reads.
    void narrowLineTo(const Positions& slab) {
        const int slowest = slab.rank - 1;
        const int64_t first = slab.header.first[slowest] * rowsInStep / rowsInLayer;
        const int64_t end =
            codegen::divideRoundingUp(slab.end()[slowest] * rowsInStep, rowsInLayer);
        codegen::LaunchHeader& header = line.value().header;
        header.start = first * groupsInLayer;
        header.first[0] = static_cast<int32_t>(header.start * kernel->ir.groupSize);
        header.end[0] = static_cast<int32_t>(end * groupsInLayer * kernel->ir.groupSize);
    }

    /// The recipe has every shape, so the code can be made for them at once.
    void specialize(const Group& group, const Wiring& wiring, Device& device) {
        const DefaultArithmetic arithmetic; // Constants are folded on this thread.
        Call call(*kernel, device);
        known.emplace(group.blockOf(call, wiring.operands(), line).work());
        for (int index = 0; index < call.parameterCount(); ++index)
            if (!call.box(index))
                known->forget(kernel->layout.offsetOf(index), call.parameter(index).element.size);
        kernel = std::make_unique<LoadedKernel>(codegen::specialize(kernel->ir, *known), nullptr,
                                                nullptr, &*known);
    }

    void buildRows(const Wiring& wiring, const Device& device) {
        const passes::RowChain chain = wiring.rowChain();
        auto rows = fuseRows(chain, limitsOf(device, 1), wiring.parameters());
        if (!rows) {
            whyNever = "the values of a row are too many for a group";
            return;
        }
        rowsInLayer = rows->rowsInGroup;
        for (int dimension = 1; dimension < chain.rank - 1; ++dimension)
            rowsInStep *= chain.extents[dimension];
        runOnLine(std::move(rows->kernel), rows->positions);
    }

    void buildTiles(const Wiring& wiring, const Device& device) {
        const passes::StencilChain chain = wiring.chain();
        const auto shape = tileShapeOf(chain, limitsOf(device, chain.rank));
        if (!shape) {
            whyNever = "its values are too many for a tile";
            return;
        }
        partialCount = shape->partialCount;
        rowsInLayer = shape->useful[chain.rank - 1];
        groupsInLayer = shape->tileCount /
                        codegen::divideRoundingUp(chain.extents[chain.rank - 1], rowsInLayer);
        runOnLine(fuseTiles(chain, *shape, wiring.parameters()),
                  shape->tileCount * shape->groupSize());
    }

    void build(const Wiring& wiring) {
        kernel = std::make_unique<LoadedKernel>(passes::fuse(wiring.stages(), wiring.parameters()));
    }

    void compileOrThrow(DeviceCode& code, codegen::Variant variant) const {
        // The variant comes last, so that once it is there, no launch waits for the compiler.
        if (kernel->traits.isReduction) code.compile(code.planner().merge());
        code.compile(variant);
    }

    void compile(DeviceCode& code, codegen::Variant variant) {
        try {
            compileOrThrow(code, variant);
        } catch (const std::exception& cause) {
            failed.run([&] { whyNever = (failure = cause.what()).c_str(); });
        }
    }
};

class KernelExecutor final : public Executor {
public:
    KernelExecutor(Device& device, Twins& twins) : device_(device), twins_(twins) {}

    Result run(const Group& group) override {
        const Wiring wiring(group);
        const std::shared_ptr<Fused> fused = find(wiring.recipe());
        if (!fused) return {Outcome::Never, "too many kernels have been fused"};
        const auto isUrgent = [&] {
            return fusionOptions().isForced ||
                   (!group.isDoubtful && group.bytesNotStored() >= bytesWorthWaiting);
        };
        if (!fused->isWanted && !isUrgent() && !fused->sightings.areEnough(device_))
            return {Outcome::NotYet, "it has not run for long enough to pay for compiling"};
        fused->built.run([&] {
            fused->isWanted = true;
            if (group.rows)
                fused->buildRows(wiring, device_);
            else if (group.form == Form::Tiles)
                fused->buildTiles(wiring, device_);
            else
                fused->build(wiring);
            if (fused->line && group.root->slab) fused->narrowLineTo(*group.root->slab);
            if (fused->line) fused->specialize(group, wiring, device_);
        });
        if (fused->whyNever) return {Outcome::Never, fused->whyNever};

        Call call(*fused->kernel, device_);
        ArgumentBlock block = group.blockOf(call, wiring.operands(), fused->line);
        const codegen::Variant variant = block.planner().choose(block.work());
        if (group.isReduction() && variant == block.planner().general() &&
            needsWideLoads(*fused->kernel))
            return {Outcome::Never, "the reduction would be so long or so wide, or resize so much, "
                                    "that it loaded one element at a time"};
        if (!block.code().isCompiled(variant)) {
            const auto compile = [fused, &code = block.code(), variant] {
                fused->compile(code, variant);
            };
            if (!isUrgent()) {
                offerToBackground(fused.get(), compile);
                return {Outcome::NotYet, "it is being compiled"};
            }
            // Tests should see a compiler's complaint, where a program can as well run unfused.
            if (fusionOptions().isForced) fused->compileOrThrow(block.code(), variant);
            compile();
            if (fused->whyNever) return {Outcome::Never, fused->whyNever};
        }

        LoadedKernel& kernel = twins_.prepare(group, *fused->kernel, wiring.operands());
        group.provideMemory(device_);
        Buffer partials;
        if (fused->partialCount > 0)
            partials =
                device_.pool().take(fused->partialCount * group.root->kernel.traits.partialBytes);
        const auto launch = [&](ArgumentBlock& chosen, std::string_view suffix) {
            wiring.bindMemory(chosen, partials.memory());
            chosen.describeAs([&] {
                observe::Work work = group.describe();
                work.label.name += suffix;
                return work;
            });
            launchCall(chosen);
        };
        if (&kernel == fused->kernel.get()) {
            launch(block, "");
        } else {
            Call ofTwin(kernel, device_);
            ArgumentBlock inPlanes = group.blockOf(ofTwin, wiring.operands());
            launch(inPlanes, twinSuffix);
        }
        if (fused->partialCount > 0) merge(group, std::move(partials), fused->partialCount);
        return {};
    }

    std::optional<double> repeatsOf(const passes::StencilChain& chain) const override {
        const std::optional<passes::TileShape> shape =
            tileShapeOf(chain, limitsOf(device_, chain.rank));
        if (!shape) return std::nullopt;
        return static_cast<double>(shape->positionsRun()) / chain.extents[0] / chain.extents[1] /
               chain.extents[2];
    }

private:
    /// The root's own code finishes what its tiles began.
    void merge(const Group& group, Buffer partials, int64_t count) {
        Call call(group.root->kernel, device_);
        group.root->bindAll(call);
        ArgumentBlock block = group.blockOf(call);
        block.describeAs([&] { return group.describe(); });
        mergePartials(block, std::move(partials), count);
    }

    std::shared_ptr<Fused> find(const Recipe& recipe) {
        const std::lock_guard lock(mutex_);
        if (const auto known = known_.find(recipe); known != known_.end()) return known->second;
        // One that another thread holds may be about to be wanted.
        if (known_.size() == mostKernels)
            std::erase_if(known_, [](const auto& entry) {
                return entry.second.use_count() == 1 && !entry.second->isWanted;
            });
        if (known_.size() == mostKernels) return nullptr;
        return known_[recipe] = std::make_shared<Fused>();
    }

    Device& device_;
    Twins& twins_;
    std::mutex mutex_;
    std::map<Recipe, std::shared_ptr<Fused>> known_;
};

} // namespace

std::unique_ptr<Executor> makeKernelExecutor(Device& device, Twins& twins) {
    return std::make_unique<KernelExecutor>(device, twins);
}

} // namespace brook::runtime::graph
