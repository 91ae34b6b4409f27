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

/// "x = 3, y = 4"
std::string describePosition(int rank, const Extents& position);
/// The position with this number, in row-major order.
Extents positionIn(const Extents& extents, int64_t number);

} // namespace brook::runtime
