#include "launch/space.h"

#include "support/text.h"

namespace brook::runtime {

std::string describePosition(int rank, const Extents& position) {
    std::vector<std::string> coordinates;
    for (int dimension = 0; dimension < rank; ++dimension)
        coordinates.push_back(concat("xyzw"[dimension], " = ", position[dimension]));
    return join(coordinates, ", ");
}

Extents positionIn(const Extents& extents, int64_t number) {
    Extents position{};
    for (int dimension = 0; dimension < ir::maxRank; number /= extents[dimension++])
        position[dimension] = static_cast<int32_t>(number % extents[dimension]);
    return position;
}

} // namespace brook::runtime
