#include "codegen/gpu/schedules.h"

#include "codegen/common/guards.h"
#include "codegen/gpu/windows.h"
#include "passes/privatize.h"
#include "passes/share_ragged_loop.h"
#include "support/text.h"

#include <algorithm>

namespace brook::gpu {
namespace {

/// A longer kernel gets no variant that repeats its body, since each takes time to compile.
constexpr size_t longestRepeated = 600;
/// What a thread keeps in flight in a loop, in 32-bit words. More hides more latency, but takes
/// registers.
constexpr int wordsInFlight = 16;

} // namespace

Schedules::Schedules(const ir::Kernel& kernel, Target target, const codegen::KnownCall* known)
    : kernel_(kernel), target_(target), known_(known), traits_(kernel),
      tiles_(kernel, target, known), windowLengths_(kernel.parameters.size(), 1) {
    const codegen::ArgumentLayout layout(kernel);
    plan_.groupSize = target.groupSize;
    plan_.argumentsInMemory = target.passesArgumentsInMemory(layout.size(), layout.bufferCount());
    if (kernel.isReduction())
        addReductions();
    else if (kernel.groupSize > 0)
        add("grouped", module::GpuGroups{{kernel.groupSize, kernel.groupBox}},
            kernel.residentGroups * kernel.groupSize);
    else
        addMaps();
}

const ir::Kernel& Schedules::kernelOf(codegen::Variant variant) const {
    const auto found = rewritten_.find(indexOf(variant));
    return found == rewritten_.end() ? kernel_ : found->second;
}

void Schedules::add(const std::string& name, decltype(module::GpuVariant::schedule) schedule,
                    int residentThreads) {
    const auto earlier = std::ranges::count_if(plan_.variants, [&](const module::GpuVariant& each) {
        return each.name.starts_with(name);
    });
    plan_.variants.push_back({earlier > 0 ? concat(name, earlier + 1) : name, std::move(schedule)});
    residentThreads_.push_back(residentThreads);
}

void Schedules::rewrite(const passes::Rewrites& rewrites) {
    rewritten_.emplace(plan_.variants.size(), passes::rewriteForSchedule(kernel_, rewrites).kernel);
}

void Schedules::addMaps() {
    addTiles();
    // Positions that are close in both dimensions gather the same cache lines, and loop alike. The
    // group's widths were swept against the GPU benchmarks, whose card is an H100.
    const bool hasLoop = contains(kernel_.body.body, ir::Op::Loop);
    const bool isCompact = traits_.usesRows && !traits_.isStreaming;
    const bool loopsWithoutLoads = hasLoop && !contains(kernel_.body.body, ir::Op::Gather);
    const int xBits = !isCompact ? INT32_MAX : loopsWithoutLoads ? 4 : traits_.usesDepth ? 6 : 5;
    // Loops that keep arrays take many registers, which smaller groups share out with less waste.
    const bool keepsArrays = hasLoop && kernel_.body.arrayBytes(ir::Storage::Private) >= 128;
    const int groupBits = std::min(target_.groupBits(), keepsArrays ? 7 : INT32_MAX);
    const module::ThreadGrid grid{.groupBits = groupBits,
                                  .xBits = std::min(xBits, groupBits),
                                  .fillsDepth = true,
                                  .mayShrink = target_.language == codegen::Language::Cuda &&
                                               !traits_.isStreaming};

    const bool isShort = ir::countInstructions(kernel_.body.body) <= longestRepeated;
    const passes::Rewritten plain =
        passes::rewriteForSchedule(kernel_, {.symbolOf = symbols(), .hoists = isShort});
    if (isShort) {
        batching_ = passes::batchingOf(kernel_);
        addAccumulation(grid);
        addRaggedLoop();
        // Batches keep their clamps, and so lose to a loop that has none.
        if (batching_.changesAny && (known_ || batching_.isRagged || !plain.hasHoistedChecks)) {
            addBatches(grid, 2 * wordsInFlight);
            if (known_) addBatches(grid, 4 * wordsInFlight);
        }
    }
    if (!known_ && tiles_.tilings.empty()) addMarch(grid, plain);
    addPositions("plain", {.grid = grid}, plain);
    if (known_ && !traits_.isStreaming) {
        module::ThreadGrid line = grid;
        line.xBits = line.groupBits = std::max(grid.groupBits - 1, 0);
        addPositions("plain", {.grid = line}, plain);
    }
    add("general", module::GpuPositions{.grid = grid, .takesAnyCall = true});
}

// Code for a known call needs no assumptions, since its numbers prove as much.
passes::SymbolOf Schedules::symbols() const {
    return known_ ? nullptr : codegen::symbolsOf(kernel_);
}

void Schedules::addTiles() {
    if (!known_ && !tiles_.tilings.empty() && !tiles_.tilings[0].stages())
        for (const Window& window : windowsOf(kernel_, *tiles_.accesses, tiles_.tilings[0]))
            windowLengths_[window.first.parameter] =
                std::max(windowLengths_[window.first.parameter], window.count);

    const codegen::ArgumentLayout layout(kernel_);
    for (const Tiling& tiling : tiles_.tilings) {
        module::GpuTiles tiles{.grid = {.spreads = tiling.spreads,
                                        .groupBits = bitsFor(tiling.groupSize, INT32_MAX),
                                        .xBits = tiling.xBits,
                                        .isFixed = tiling.hasFixedShape(),
                                        .fillsDepth = known_ && !tiling.hasFixedShape()},
                               .isStaged = tiling.stages(),
                               .guards = codegen::guardsOf(*tiles_.accesses, kernel_),
                               .assumptions = tiles_.assumptions};
        for (int parameter = 0; parameter < std::ssize(windowLengths_); ++parameter)
            if (tiling.spreads[0].run > 1 && windowLengths_[parameter] > 1)
                tiles.windows.push_back({layout.offsetOf(parameter), windowLengths_[parameter]});
        // One group works while the other waits at a barrier.
        add("tiles", std::move(tiles),
            tiling.stages() && !tiling.isLarge() ? 2 * tiling.groupSize : 0);
    }
}

void Schedules::addAccumulation(const module::ThreadGrid& grid) {
    const std::vector<analysis::Accumulator> accumulators = analysis::accumulatorsOf(kernel_);
    const int capacity = passes::privateCapacityOf(kernel_, accumulators);
    if (capacity == 0) return;
    module::GpuAccumulation schedule{grid};
    schedule.grid.mayShrink = false;
    schedule.grid.groupBits = target_.groupBits();
    if (known_) {
        // Each thread keeps several positions' loads in flight.
        constexpr int repeats = 4;
        const bool hasLongRows = known_->work().header.spanOf(0) >= repeats * target_.groupSize;
        schedule.grid.spreads[hasLongRows ? 0 : 1].repeats =
            hasLongRows || known_->work().header.spanOf(1) > 1 ? repeats : 1;
    }
    const codegen::ArgumentLayout layout(kernel_);
    for (const analysis::Accumulator& each : accumulators)
        schedule.arrays.push_back({layout.offsetOf(each.parameter), capacity});
    rewrite({.privateThreads = target_.groupSize});
    add("private", std::move(schedule));
}

void Schedules::addRaggedLoop() {
    const auto loop = passes::sharedLoopOf(kernel_);
    if (!loop || target_.groupSize < passes::raggedGroupSize) return;
    for (int words = wordsInFlight; words >= (known_ ? wordsInFlight / 2 : wordsInFlight);
         words /= 2) {
        rewrite({.raggedWords = words});
        add("ragged", module::GpuRaggedLoop{passes::raggedGroupSize,
                                            loop->hasOffsets && !target_.emulatesThreads});
    }
}

// A thread that walks along z finds the planes behind it in the L1 cache.
void Schedules::addMarch(module::ThreadGrid grid, const passes::Rewritten& plain) {
    if (!tiles_.accesses ||
        !codegen::sharesPlanes(codegen::affineAccessesOf(
            *tiles_.accesses, tiles_.accesses->function().body, Tiling{}.points())))
        return;
    grid.spreads[2].run = marchDepth;
    grid.xBits = std::min(grid.groupBits, 5);
    grid.mayShrink = false;
    addPositions("march", {.grid = grid}, plain);
    // Left to itself, the device's compiler saves registers by making some loads wait for others.
    residentThreads_.back() = 1 << grid.groupBits;
}

void Schedules::addBatches(const module::ThreadGrid& grid, int words) {
    addPositions(
        "batches", {.grid = grid, .batchesLoads = true, .isRagged = batching_.isRagged},
        passes::rewriteForSchedule(kernel_, {.batchedWords = words, .symbolOf = symbols()}));
}

void Schedules::addPositions(const std::string& name, module::GpuPositions schedule,
                             passes::Rewritten rewritten) {
    schedule.isPlane = !known_ && !traits_.usesDepth;
    schedule.grid.fillsDepth = !schedule.isPlane;
    // These two save instructions and registers, as a known call's constants do anyway. OpenCL's
    // buffers are no addresses, and its groups have a fixed shape. Batches are left out, since
    // CUDA's compiler then gave them fewer registers, and so fewer loads in flight.
    schedule.grid.isBox =
        target_.language == codegen::Language::Cuda && !known_ && !schedule.batchesLoads;
    const auto liesInPlanes = [](const ir::Parameter& each) {
        return each.element.planeLength > 0;
    };
    schedule.startsAtViews =
        schedule.grid.isBox && std::ranges::none_of(kernel_.parameters, liesInPlanes);
    schedule.assumptions = codegen::recordOf(rewritten.assumptions);
    rewritten_.emplace(plan_.variants.size(), std::move(rewritten.kernel));
    add(name, std::move(schedule));
}

void Schedules::addReductions() {
    using Source = module::GpuReduction::Source;
    constexpr int mostSharedBytes = 16384; // For a group's partial results.
    const int groupBytes = traits_.partialBytes * target_.groupSize;
    const auto from = [&](Source source) {
        return module::GpuReduction{.source = source,
                                    .valuesPerThread = traits_.valuesPerThread,
                                    .runLength = std::min(traits_.run, traits_.valuesPerThread),
                                    .inputBytes = traits_.inputBytes,
                                    .combinesInGroup = groupBytes <= mostSharedBytes};
    };
    const bool stores =
        std::ranges::count(kernel_.parameters, ir::ParameterKind::Output, &ir::Parameter::kind) > 0;
    if (traits_.isStreaming && !traits_.usesPosition && !stores) add("runs", from(Source::Runs));
    if (groupBytes * slotsPerThread <= mostSharedBytes) {
        if (traits_.isStreaming)
            add("plane", module::GpuSlotReduction{valuesInSlot, slotsPerThread, true});
        if (ir::countInstructions(kernel_.body.body) <= longestRepeated)
            add("slots", module::GpuSlotReduction{valuesInSlot, slotsPerThread, false});
    }
    add("blocks", from(Source::Blocks));
    add("merge", from(Source::Partials));
}

} // namespace brook::gpu
