// Which maps are worth holding back, in case they can be fused with later calls.
#pragma once

#include "graph/node.h"

namespace brook::runtime::graph {

/// Below so many bytes, a GPU's time is that of launching.
constexpr size_t smallOnGpu = size_t{4} << 20;

/// Whether an input has the extents of the positions, or 1.
bool onlyRepeats(const Extents& input, const Extents& positions);

/// Null if the call cannot run in tiles. `header.end` is its shape.
const analysis::Stencil* findStencil(Call& call, int rank, const codegen::LaunchHeader& header);
/// Null if the call is never to run in tiles.
const analysis::Stencil* stencilOf(Call& call, Cells cells, const Space& space);
/// The same for a reduction.
const analysis::Stencil* stencilOf(Call& call, const codegen::LaunchHeader& blocks);

/// Whether a reduction into a stream is worth holding back, for the calls that may run with it.
bool isWorthHolding(const Call& reduction, Cells cells);

class Admission {
public:
    /// Why the call had better run at once, or null.
    const char* whyNot(Call& call, Cells cells, const Space& space);

private:
    std::atomic<unsigned> smallCalls_ = 0;
};

} // namespace brook::runtime::graph
