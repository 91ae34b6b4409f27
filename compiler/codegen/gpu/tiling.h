// Chooses the positions that each thread of a map works on.
#pragma once

#include "codegen/common/tile_body.h"
#include "codegen/gpu/target.h"

#include <memory>

namespace brook::gpu {

using module::Spread;

/// The planes that a thread takes in turn. Fewer mean more threads, each of which starts by loading
/// the planes behind it.
constexpr int marchDepth = 32;

struct Tiling {
    std::array<Spread, 3> spreads{}; ///< Along x, y and z.
    int xBits = 0;      ///< The group has 2^xBits threads along x, and the rest along y.
    int stageBytes = 0; ///< The shared memory for each staged loop.
    int groupSize = preferredGroupSize;
    /// A thread takes its planes in a loop, and keeps in registers what the next ones read again.
    bool marches = false;

    bool stages() const { return stageBytes > 0; }

    int pointsInPlane() const { return spreads[0].count() * spreads[1].count(); }
    int planesAtOnce() const { return marches ? 1 : spreads[2].count(); }
    int pointCount() const { return pointsInPlane() * planesAtOnce(); }
    /// Each of its threads takes about as many registers as a thread can have.
    bool isLarge() const { return pointCount() > 64; }
    /// Otherwise a launch may trade threads between x and y.
    bool hasFixedShape() const { return stages() || spreads[0].repeats * spreads[1].repeats > 1; }
    int threadsAlong(int dimension) const {
        return dimension == 0 ? 1 << xBits : groupSize >> xBits;
    }
    /// How many positions the group covers in this dimension.
    int span(int dimension) const { return threadsAlong(dimension) * spreads[dimension].count(); }
    /// The positions that a thread has at once, row by row and plane by plane.
    std::vector<codegen::Point> points() const;
};

/// How a loop reads a gather through shared memory.
struct Stage {
    analysis::AffineAccess access;
    int axis = -1; ///< The one of x and y that the access depends on, if any.
};

constexpr int mostStagePadding = 4;

/// The shared memory that one iteration of the loop takes.
int bytesOfIteration(const ir::Kernel& kernel, std::span<const Stage> stages, const Tiling& tiling);
/// How many iterations of the loop fit in shared memory at once. Zero if too few to be worth it.
int iterationsInStage(const ir::Kernel& kernel, std::span<const Stage> stages,
                      const Tiling& tiling);

struct TilePlan {
    /// Takes a simplified kernel, and the call that it has been specialised for, if any.
    TilePlan(const ir::Kernel& kernel, const Target& target, const codegen::KnownCall* known);

    std::shared_ptr<const analysis::Accesses> accesses; ///< Null if it was not worth analysing.
    std::vector<module::Assumption> assumptions;        ///< On which those rest.
    std::vector<Tiling> tilings;                        ///< The faster first.
    std::map<int, std::vector<Stage>> stages;           ///< By the label of each staged loop.
    std::string whyNone;
    ir::Location obstacle;
};

} // namespace brook::gpu
