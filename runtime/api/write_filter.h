// A thread's write mask and queries. They work around a call, so kernels need know nothing of them.
#pragma once

#include "launch/space.h"

namespace brook::runtime {

class WriteFilter {
public:
    BasicStream marks; ///< Of uchar, if a mask is bound.
    bool tests = false;
    bool sets = false;
    int openQueries = 0;
    int64_t written = 0; ///< Positions, while any query was open.

    static WriteFilter& ofThread();
    /// Whether the call in hand is the user's own, and a mask or a query bears on it.
    static bool appliesNow();

    /// `kept` is the call's Kept output, if it has one.
    void run(Call& call, const Space& space, const View* kept);

private:
    bool isMasking() const { return (tests || sets) && detail::StreamHandle::of(marks); }
};

} // namespace brook::runtime
