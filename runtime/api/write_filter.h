// A write mask, and a count of the positions that calls write. Both work around a call, so kernels
// need know nothing of them.
#pragma once

#include "api/stream_call.h"

namespace brook::runtime {

struct WriteFilter {
    BasicStream marks;   ///< Of uchar, if there is a mask.
    bool tests = false;  ///< Outputs keep their values at marked positions.
    bool sets = false;   ///< The positions that are written get marked.
    int openQueries = 0; ///< It counts while there are any.
    int64_t written = 0;

    bool isMasking() const;
    /// `kept` is the call's Kept output, if it has one.
    void run(StreamCall& call, const Space& space, const View* kept);
};

} // namespace brook::runtime
