#include "passes/pipeline.h"

#include "ir/verify.h"
#include "passes/batch_loads.h"
#include "passes/delay_reads.h"
#include "passes/drop_bounds_tests.h"
#include "passes/group_functions.h"
#include "passes/hoist_checks.h"
#include "passes/hoist_loads.h"
#include "passes/join_barriers.h"
#include "passes/lift_ragged_loop.h"
#include "passes/load_ahead.h"
#include "passes/privatize.h"
#include "passes/remove_dead_code.h"
#include "passes/share_ragged_loop.h"
#include "passes/simplify.h"
#include "passes/slide_loops.h"
#include "passes/split_arrays.h"
#include "passes/step_together.h"
#include "passes/unroll.h"
#include "passes/walk_rows.h"
#include "support/text.h"

#include <array>

namespace brook::passes {
namespace {

using namespace ir;

/// Each has a function in pipeline.h.
enum class Phase : uint8_t {
    Lowered,
    Optimize,
    Bounds,
    Accesses,
    Schedule,
    BeforeMapping,
    AfterMapping
};

/// One function on its way through a phase.
struct Unit {
    Function& function;
    const Kernel& kernel;
    const Target& target;
    std::string name;
    std::span<const Parameter> parameters = kernel.parameters;
    std::vector<bool> isBufferReadOnly{};
    analysis::Guards guards{}; ///< What unrolling has assumed of a call.
    bool isUnrolled = false;   ///< Since it was last simplified.
    Rewrites rewrites{};
    analysis::Assumptions assumptions{}; ///< What a schedule's passes have assumed of a call.
    bool hasHoistedChecks = false;
};

struct Pass {
    Phase phase;
    std::string_view name;
    bool (*applies)(const Unit&);
    void (*run)(Unit&);
};

bool always(const Unit& /*unit*/) { return true; }
bool optimizes(const Unit& unit) { return unit.target.optimizes; }
bool doesNotOptimize(const Unit& unit) { return !unit.target.optimizes; }
bool emulatesThreads(const Unit& unit) { return unit.target.emulatesThreads; }
bool hasGroups(const Unit& unit) { return unit.kernel.groupSize > 0; }
bool hasLoop(const Unit& unit) { return contains(unit.function.body, Op::Loop); }
bool picksFields(const Unit& unit) { return picksFieldsInLoop(unit.function); }
bool hasFixedArrays(const Unit& unit) { return canSplitArrays(unit.function); }
bool isUnrolled(const Unit& unit) { return unit.isUnrolled; }
bool unrollsGroups(const Unit& unit) { return hasGroups(unit) && unit.target.groupUnrolling > 0; }
bool mayWalkRows(const Unit& unit) {
    const Block& body = unit.kernel.body.body;
    return unit.target.hasVectorLanes && contains(body, Op::Loop) && contains(body, Op::Gather);
}
bool sharesLoop(const Unit& unit) { return unit.rewrites.raggedWords > 0; }
bool privatizes(const Unit& unit) { return unit.rewrites.privateThreads > 0; }
bool batchesLoads(const Unit& unit) { return unit.rewrites.batchedWords > 0; }
bool hasStrips(const Unit& unit) { return unit.rewrites.stripWidth > 0; }
bool provesChecks(const Unit& unit) { return unit.rewrites.symbolOf != nullptr; }
bool hoists(const Unit& unit) { return unit.rewrites.hoists && hasLoop(unit); }
bool joinsRuns(const Unit& unit) { return unit.rewrites.walksRows; }
bool knowsGrid(const Unit& unit) { return unit.target.grid.has_value(); }
bool lacksHalves(const Unit& unit) {
    const Block& body = unit.function.body;
    return !unit.target.arithmetic.hasHalves &&
           (contains(body, Op::FromHalf) || contains(body, Op::ToHalf));
}

void runJoinBarriers(Unit& unit) {
    unit.function = joinBarriers(unit.function, unit.kernel.parameters);
}

void runRemoveDeadCode(Unit& unit) { removeDeadCode(unit.function); }

void runSimplify(Unit& unit) {
    unit.function = simplify(unit.function);
    unit.isUnrolled = false;
}

void runUnroll(Unit& unit) {
    unit.function = unrollShortLoops(unit.function, unit.parameters, unit.guards);
    unit.isUnrolled = true;
}

void runUnrollFields(Unit& unit) {
    unit.function = unrollFieldLoops(unit.function, unit.parameters);
    unit.isUnrolled = true;
}

void runSplitArrays(Unit& unit) { unit.function = simplify(splitArrays(unit.function)); }

void runDelayReads(Unit& unit) { delayReads(unit.function); }

void runLiftLoop(Unit& unit) {
    const analysis::RaggedLoop loop = analysis::findRaggedLoop(unit.kernel).value();
    if (!loop.enclosing.empty()) unit.function = liftRaggedLoop(unit.function, loop);
}

void runShareLoop(Unit& unit) {
    unit.function = shareRaggedLoop(unit.function, analysis::findRaggedLoop(unit.kernel).value(),
                                    unit.rewrites.raggedWords);
}

void runPrivatize(Unit& unit) {
    unit.function =
        privatize(unit.kernel, analysis::accumulatorsOf(unit.kernel), unit.rewrites.privateThreads);
}

void runBatchLoads(Unit& unit) {
    unit.function = batchLoads(unit.function, unit.rewrites.batchedWords);
    unit.isUnrolled = true;
}

void runStepTogether(Unit& unit) {
    unit.function = stepTogether(std::move(unit.function), unit.rewrites.stripLoops);
}

void runProveChecks(Unit& unit) {
    unit.assumptions = proveChecks(unit.function, unit.parameters, unit.rewrites.symbolOf);
}

void runDropBoundsTests(Unit& unit) {
    unit.assumptions = dropBoundsTests(unit.function, unit.rewrites.symbolOf);
    unit.function = simplify(unit.function);
}

void runHoistLoads(Unit& unit) { unit.function = hoistLoads(unit.function); }

void runHoistChecks(Unit& unit) {
    unit.hasHoistedChecks = hoistChecks(unit.function, unit.parameters);
}

void runWalkRows(Unit& unit) { unit.function = walkRows(unit.kernel); }

// A group's kernel has no other variant to fall back on, so its unrolling may assume nothing.
void runUnrollGroups(Unit& unit) {
    analysis::Guards guards;
    Function unrolled =
        unrollShortLoops(unit.function, unit.parameters, guards, unit.target.groupUnrolling);
    unit.isUnrolled = guards.empty();
    if (unit.isUnrolled) unit.function = std::move(unrolled);
}

void runExpandCollectives(Unit& unit) {
    unit.function =
        expandGroupFunctions(unit.function, unit.kernel.groupSize, unit.target.arithmetic.hasWarps);
}

void runDefineEdgeCases(Unit& unit) {
    unit.function = defineEdgeCases(unit.function, unit.kernel.parameters, unit.target.arithmetic);
}

void runExpandHalves(Unit& unit) { unit.function = expandHalves(unit.function); }

void runFoldByRanges(Unit& unit) {
    unit.function = foldByRanges(unit.function, unit.target.grid.value());
}

void runSlideLoops(Unit& unit) { unit.function = slideLoops(unit.function); }

void runLoadAhead(Unit& unit) { unit.function = loadAhead(unit.function, unit.isBufferReadOnly); }

void runSealBarriers(Unit& unit) { sealBarrierRegions(unit.function); }

constexpr std::array pipeline{
    // First, since all that follows takes it that a group's members reach a barrier together.
    Pass{Phase::Lowered, "join-barriers", hasGroups, runJoinBarriers},
    // The front end builds some expressions in both floats and doubles. The unused one must go
    // before the reference back end takes the kernel, which it does without `simplify`.
    Pass{Phase::Lowered, "remove-dead-code", always, runRemoveDeadCode},

    // Planners count instructions and analyses follow values, so both need variables forwarded.
    Pass{Phase::Optimize, "simplify", always, runSimplify},
    // For every schedule, since it shows which fields and which old values a kernel reads.
    Pass{Phase::Optimize, "unroll-fields", picksFields, runUnrollFields},
    Pass{Phase::Optimize, "simplify-fields", isUnrolled, runSimplify},
    Pass{Phase::Optimize, "split-arrays", hasFixedArrays, runSplitArrays},

    Pass{Phase::Bounds, "drop-bounds-tests", always, runDropBoundsTests},

    // Unrolling makes subscripts affine in the position alone, once their counters are folded.
    Pass{Phase::Accesses, "unroll", hasLoop, runUnroll},
    Pass{Phase::Accesses, "simplify-unrolled", isUnrolled, runSimplify},
    // An inner loop's count may have depended on an outer loop's counter, which is now folded.
    Pass{Phase::Accesses, "unroll-inner", hasLoop, runUnroll},
    Pass{Phase::Accesses, "simplify-inner", isUnrolled, runSimplify},
    // After unrolling, which decides what loops are left for a read to move past.
    Pass{Phase::Accesses, "delay-reads", always, runDelayReads},

    // A schedule shares a loop, privatizes, batches or has strips, and never two of those.
    Pass{Phase::Schedule, "lift-ragged-loop", sharesLoop, runLiftLoop},
    Pass{Phase::Schedule, "share-ragged-loop", sharesLoop, runShareLoop},
    Pass{Phase::Schedule, "privatize", privatizes, runPrivatize},
    Pass{Phase::Schedule, "batch-loads", batchesLoads, runBatchLoads},
    Pass{Phase::Schedule, "simplify-batches", isUnrolled, runSimplify},
    Pass{Phase::Schedule, "step-together", hasStrips, runStepTogether},
    Pass{Phase::Schedule, "hoist-loads", hoists, runHoistLoads},
    // These come last, since a mark holds only where the analysis found its instruction.
    Pass{Phase::Schedule, "prove-checks", provesChecks, runProveChecks},
    Pass{Phase::Schedule, "hoist-checks", hoists, runHoistChecks},
    Pass{Phase::Schedule, "walk-rows", joinsRuns, runWalkRows},

    // Before collectives are expanded, so that the limit counts each as one instruction.
    Pass{Phase::BeforeMapping, "unroll-groups", unrollsGroups, runUnrollGroups},
    Pass{Phase::BeforeMapping, "simplify-groups", isUnrolled, runSimplify},
    Pass{Phase::BeforeMapping, "expand-collectives", hasGroups, runExpandCollectives},
    // Last, since collectives expand to `min` and `max`, which have edge cases, and since clamps
    // would hide subscripts from unrolling. A mapping's own arithmetic is safe as it stands.
    Pass{Phase::BeforeMapping, "define-edge-cases", always, runDefineEdgeCases},

    // Not earlier, since a mapping converts the fields that it loads and stores.
    Pass{Phase::AfterMapping, "expand-halves", lacksHalves, runExpandHalves},
    // A mapping repeats addresses and arguments freely, and leaves it to this to share them.
    Pass{Phase::AfterMapping, "simplify-entry", optimizes, runSimplify},
    Pass{Phase::AfterMapping, "trim-entry", doesNotOptimize, runRemoveDeadCode},
    // It follows values, so it needs a simplified entry point.
    Pass{Phase::AfterMapping, "fold-by-ranges", knowsGrid, runFoldByRanges},
    Pass{Phase::AfterMapping, "simplify-folded", knowsGrid, runSimplify},
    // First, since loading ahead is for lanes that lie far apart.
    Pass{Phase::AfterMapping, "slide-loops", mayWalkRows, runSlideLoops},
    // It matches a clamped counter, which only a simplified entry point shows.
    Pass{Phase::AfterMapping, "load-ahead", mayWalkRows, runLoadAhead},
    Pass{Phase::AfterMapping, "simplify-loads", mayWalkRows, runSimplify},
    // Last, since it goes by the ifs and loops that the device's compiler will see.
    Pass{Phase::AfterMapping, "seal-barriers", emulatesThreads, runSealBarriers},
};

/// `maker` is what made the function, and is blamed if that is already bad.
void run(Phase phase, Unit& unit, std::string_view maker) {
    verify(unit.function, unit.parameters, maker);
    for (const Pass& pass : pipeline) {
        if (pass.phase != phase || !pass.applies(unit)) continue;
        pass.run(unit);
        if (const PassObserver& observe = unit.kernel.observer)
            observe(pass.name,
                    concat(unit.name, unit.target.name.empty() ? "" : " for ", unit.target.name),
                    unit.function);
        verify(unit.function, unit.parameters, concat("the pass '", pass.name, '\''));
    }
}

Kernel runOnKernel(Phase phase, Kernel kernel, const Target& target, std::string_view maker) {
    Unit body{kernel.body, kernel, target, kernel.name};
    run(phase, body, maker);
    if (kernel.isReduction()) {
        Unit combine{kernel.combine, kernel, target, kernel.name + " (combine)"};
        run(phase, combine, maker);
    }
    return kernel;
}

} // namespace

std::vector<std::string_view> passNames() {
    std::vector<std::string_view> names;
    names.reserve(pipeline.size());
    for (const Pass& pass : pipeline) names.push_back(pass.name);
    return names;
}

Kernel finishLowering(Kernel kernel) {
    kernel = runOnKernel(Phase::Lowered, std::move(kernel), {}, "lowering");
    // Each takes one more of a launch's buffers, of which a device allows only so many.
    constexpr size_t mostParameters = 32;
    if (kernel.groupSize == 0 && kernel.parameters.size() <= mostParameters)
        walk(kernel.body.body, [&](const Instruction& each) {
            if (each.op != Op::Read) return;
            Parameter& parameter = kernel.parameters[each.target];
            parameter.hasOldBuffer =
                parameter.kind == ParameterKind::Output && !parameter.isHidden();
        });
    return kernel;
}

Kernel optimize(Kernel kernel) {
    return runOnKernel(Phase::Optimize, std::move(kernel), {}, "lowering or fusing");
}

std::shared_ptr<const analysis::Accesses> analyzeAccesses(const Kernel& kernel,
                                                          bool floatsMayBeWhole) {
    Function body = kernel.body;
    const Target anyTarget;
    Unit unit{body, kernel, anyTarget, kernel.name};
    run(Phase::Accesses, unit, "optimising");
    const auto analyze = [&](bool mayBeWhole) {
        return std::make_shared<analysis::Accesses>(body, kernel.parameters, unit.guards,
                                                    mayBeWhole);
    };
    auto accesses = analyze(floatsMayBeWhole);
    return accesses->scalesByFloats() ? analyze(false) : accesses;
}

Rewritten assumeInBounds(Kernel kernel, const SymbolOf& symbolOf) {
    const Target anyTarget;
    Unit unit{kernel.body, kernel, anyTarget, kernel.name};
    unit.rewrites.symbolOf = symbolOf;
    run(Phase::Bounds, unit, "optimising");
    return {std::move(kernel), std::move(unit.assumptions)};
}

std::optional<SharedLoop> sharedLoopOf(const Kernel& kernel) {
    const auto loop = analysis::findRaggedLoop(kernel);
    if (!loop) return std::nullopt;
    if (!loop->enclosing.empty()) {
        // What was the same for all that reached the loop may not be for all positions.
        Kernel lifted = kernel;
        lifted.body = liftRaggedLoop(kernel.body, *loop);
        const auto moved = analysis::findRaggedLoop(lifted);
        if (!moved || !moved->enclosing.empty()) return std::nullopt;
    }
    return SharedLoop{loop->loads.loop().location, loop->hasOffsets};
}

Rewritten rewriteForSchedule(Kernel kernel, const Rewrites& rewrites) {
    const Target anyTarget;
    Unit unit{.function = kernel.body,
              .kernel = kernel,
              .target = anyTarget,
              .name = kernel.name,
              .rewrites = rewrites};
    run(Phase::Schedule, unit, "optimising");
    if (sharesLoop(unit)) kernel.groupSize = raggedGroupSize;
    if (hasStrips(unit)) kernel.groupSize = rewrites.stripWidth;
    return {std::move(kernel), std::move(unit.assumptions), unit.hasHoistedChecks};
}

Kernel prepareForMapping(Kernel kernel, const Target& target) {
    return runOnKernel(Phase::BeforeMapping, std::move(kernel), target, "optimising");
}

Function finishEntry(Function entry, const std::string& name,
                     const std::vector<bool>& isBufferReadOnly, const Kernel& kernel,
                     const Target& target) {
    Unit unit{entry, kernel, target, name, {}, isBufferReadOnly};
    run(Phase::AfterMapping, unit, concat("mapping for ", target.name));
    return entry;
}

} // namespace brook::passes
