// Chooses how many rows of a map the CPU works on together. Its lanes lie along x.
#pragma once

#include "codegen/common/tile_body.h"

#include <memory>

namespace brook::codegen {

/// Every count of rows divides this.
constexpr int mostTileRows = 16;

/// Whether the rows of a tile find this access side by side in one row of the gather, and each lane
/// in a row of its own.
bool isTransposed(const analysis::AffineAccess& access);

struct LaneTiling {
    /// Takes a simplified map with no groups.
    LaneTiling(const ir::Kernel& kernel, int registerBits);

    std::vector<Point> points() const;

    std::shared_ptr<const analysis::Accesses> accesses; ///< Null if tiles have nothing to offer.
    std::vector<module::Assumption> assumptions;        ///< On which those rest.
    int rows = 1;
    /// Whether tiles away from the edges are worth code of their own.
    bool hasInterior = false;
    bool transposes = false;
    bool skipsElements = false; ///< Its lanes read a row with gaps, as `a[y][2 * x]` does.
    /// Whether tiles above one another read the same elements in their loops.
    bool sharesColumns = false;
    /// Whether tiles behind one another read the same elements, as those of a 3D stencil do.
    bool sharesPlanes = false;
    std::string whyOneRow;
    ir::Location obstacle;
};

} // namespace brook::codegen
