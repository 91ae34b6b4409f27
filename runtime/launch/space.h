// The positions at which a map runs.
#pragma once

#include "launch/box.h"

namespace brook::runtime {

struct Space {
    /// The shape that inputs are resized to.
    int rank = 0;
    Extents extents{};
    /// The box in it that runs.
    Extents first{};
    Extents end{};

    bool isWhole() const { return first == Extents{} && end == extents; }
    bool isEmpty() const { return codegen::LaunchHeader{first, end}.positionCount() == 0; }
};

/// Where a launch of either kind runs.
struct Positions {
    int rank = 0;
    codegen::LaunchHeader header;
    Extents extents{}; ///< The shape that inputs are resized to.

    static Positions ofMap(const Space& space) {
        return {space.rank, {space.first, space.end}, space.extents};
    }
    /// `header` gives the `block` and the `results`.
    static Positions ofReduction(int rank, const codegen::LaunchHeader& header);

    /// The end of the box that runs, which begins at `header.first`.
    Extents end() const;
};

/// "x = 3, y = 4"
std::string describePosition(int rank, const Extents& position);
/// The position with this number, in row-major order.
Extents positionIn(const Extents& extents, int64_t number);

} // namespace brook::runtime
