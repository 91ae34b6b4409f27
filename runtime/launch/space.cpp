#include "launch/space.h"

#include "support/text.h"

namespace brook::runtime {

Positions Positions::ofReduction(int rank, const codegen::LaunchHeader& header) {
    Positions positions{rank, header};
    positions.extents = positions.end();
    return positions;
}

Extents Positions::end() const {
    Extents end = header.end;
    for (int dimension = 0; header.block[0] > 0 && dimension < ir::maxRank; ++dimension)
        end[dimension] =
            header.first[dimension] + header.block[dimension] * header.results[dimension];
    return end;
}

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
