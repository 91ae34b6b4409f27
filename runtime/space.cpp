#include "space.h"

namespace brook::runtime {
namespace {

using ir::ParameterKind;

int leadingStream(const Call& call) {
    const int leader = call.first(ParameterKind::Output);
    if (leader < 0) {
        // An array that takes atomics collects from the positions, and does not number them.
        const int scatter = call.first(ParameterKind::Scatter);
        const bool collects =
            call.kernel().hasAtomicOutput() && call.largestInput() >= 0 && !call.domain().size;
        return scatter < 0 || collects ? call.largestInput() : scatter;
    }
    for (int index = leader + 1; index < call.parameterCount(); ++index)
        if (call.parameter(index).kind == ParameterKind::Output && call.view(index) &&
            call.view(index)->extents != call.view(leader)->extents)
            Call::refuse(concat("the outputs ", call.describe(leader), " and ",
                                call.describe(index), " must have one shape"));
    return leader;
}

void narrowToDomain(Space& space, const Call& call, int leader) {
    const auto& [offset, size] = call.domain();
    bool fits = true;
    for (int dimension = 0; dimension < ir::maxRank; ++dimension) {
        const int64_t first = offset ? (*offset)[dimension] : 0;
        int64_t end =
            size ? first + (*size)[dimension] : std::max<int64_t>(first, space.end[dimension]);
        // Programs fill the lanes that they do not use with 0 or with 1.
        if (dimension >= space.rank) end = std::max<int64_t>(end, first + 1);
        if (end > INT32_MAX)
            Call::refuse(concat("domainOffset and domainSize reach past position ", INT32_MAX));
        space.first[dimension] = static_cast<int32_t>(first);
        space.end[dimension] = static_cast<int32_t>(end);
        fits &= end <= space.extents[dimension];
    }
    if (call.parameter(leader).kind != ParameterKind::Scatter) {
        if (!fits)
            Call::refuse(
                concat("domainOffset and domainSize reach outside ", call.describe(leader)));
        return;
    }
    // A scatter's shape is only a guess at the positions.
    const int input = call.largestInput();
    if (fits && (input < 0 || call.view(input)->extents != space.end)) return;
    space.extents = space.end;
    space.rank = input < 0 ? 1 : call.view(input)->rank;
    for (int dimension = space.rank; dimension < ir::maxRank; ++dimension)
        if (space.end[dimension] > 1) space.rank = dimension + 1;
}

} // namespace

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

Space Space::of(const Call& call) {
    const int leader = leadingStream(call);
    const View& view = *call.view(leader);
    Space space{view.rank, view.extents, {}, view.extents};
    if (view.executed) space.end[0] = *view.executed;
    if (call.domain().offset || call.domain().size) narrowToDomain(space, call, leader);
    return space;
}

} // namespace brook::runtime
