// A window is a block that holds only the footprint of a slab, packed closely. It serves where the
// footprint is a few columns of many rows, and where slabs pass through a device in turn.
#pragma once

#include "slabs/byte_ranges.h"
#include "slabs/serve/commands.h"

namespace brook::runtime::slabs {

struct Window {
    /// With `hasMargins`, any element of the stream has some place in the block, as the Note on
    /// stray loads asks. Windows on one stream then have their largest regions at one place.
    Window(const Value& stream, const Footprint& touched, bool hasMargins);

    Box box;          ///< It has the stream's extents and coordinates.
    int64_t size = 0; ///< Of the block, in bytes.
    RangeSet bytes;   ///< Those that the footprint takes.
};

} // namespace brook::runtime::slabs
