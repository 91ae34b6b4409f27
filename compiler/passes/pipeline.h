// The one list of passes, in pipeline.cpp, and the points in compiling at which its parts run.
//
//     source -> front end -> finishLowering -> optimize
//         then, to plan tiles:         assumeInBounds, if that helps, -> analyzeAccesses
//         and for each entry point:    rewriteForSchedule, if its schedule asks for that,
//                                      -> prepareForMapping -> a mapping -> finishEntry
//
// Each of these verifies what it is given and what every pass makes of it, throws
// ir::InternalError with the name of the step at fault, and tells the kernel's observer.
#pragma once

#include "analysis/accesses.h"
#include "passes/define_edge_cases.h"
#include "passes/prove_ranges.h"

#include <memory>
#include <set>

namespace brook::passes {

/// What the passes around a mapping need to know of its device.
struct Target {
    std::string name; ///< For the observer.
    TargetArithmetic arithmetic{};
    /// False for the reference back end, which must not depend on the optimiser that it checks.
    bool optimizes = true;
    /// How many instructions unrolling may add to a group's kernel, so that its arrays can be
    /// registers. Zero leaves its loops alone.
    int64_t groupUnrolling = 0;
    bool hasVectorLanes = false;
    bool emulatesThreads = false;   ///< A CPU runs the threads of a group in a loop.
    std::optional<GridSize> grid{}; ///< If the entry point is made for one launch.
};

/// What a schedule wants of a kernel before it maps it. Zero or empty leaves a pass out.
struct Rewrites {
    int raggedWords = 0;        ///< For `shareRaggedLoop`.
    int privateThreads = 0;     ///< For `privatize`.
    int batchedWords = 0;       ///< For `batchLoads`.
    int stripWidth = 0;         ///< For `stepTogether`.
    std::set<int> stripLoops{}; ///< The labels of the loops that a strip steps through together.
    SymbolOf symbolOf{};        ///< For `proveChecks`.
    bool hoists = false;        ///< Loads and checks, out of loops.
    bool walksRows = false;
};

struct Rewritten {
    ir::Kernel kernel;
    analysis::Assumptions assumptions{};
    bool hasHoistedChecks = false;
};

/// In the order in which they run.
std::vector<std::string_view> passNames();

/// Makes what the front end lowered fit for every back end.
ir::Kernel finishLowering(ir::Kernel kernel);

/// Takes a lowered or a fused kernel. Every result keeps its bits.
ir::Kernel optimize(ir::Kernel kernel);

/// Takes an optimised kernel. Without `floatsMayBeWhole`, no guard asks that of a float constant.
std::shared_ptr<const analysis::Accesses> analyzeAccesses(const ir::Kernel& kernel,
                                                          bool floatsMayBeWhole = true);

/// Takes an optimised kernel, and gives what its tiles may be planned on instead.
Rewritten assumeInBounds(ir::Kernel kernel, const SymbolOf& symbolOf);

/// The loop that `Rewrites::raggedWords` would have a group share.
struct SharedLoop {
    ir::Location location;
    bool hasOffsets = false; ///< As in `analysis::RaggedLoop`.
};
std::optional<SharedLoop> sharedLoopOf(const ir::Kernel& kernel);

/// Takes an optimised kernel.
Rewritten rewriteForSchedule(ir::Kernel kernel, const Rewrites& rewrites);

/// Leaves only instructions that the target has, and that mean there what the language says.
ir::Kernel prepareForMapping(ir::Kernel kernel, const Target& target);

/// Takes the entry point that a mapping made of `kernel`, with its name and its buffers.
ir::Function finishEntry(ir::Function entry, const std::string& name,
                         const std::vector<bool>& isBufferReadOnly, const ir::Kernel& kernel,
                         const Target& target);

} // namespace brook::passes
