#include "api/run.h"
#include "launch/resizing.h"

#include <algorithm>

namespace brook::runtime {
namespace {

using ir::ParameterKind;

/// The first input that has elements which no position would read, or -1.
int firstSkippedInput(const StreamCall& call, int rank, const Extents& positions) {
    for (int index = 0; index < call.parameterCount(); ++index)
        if (call.parameter(index).kind == ParameterKind::Input &&
            !readsEveryElement(*call.view(index), rank, positions))
            return index;
    return -1;
}

// Brook+ ran such a kernel once for each element of its scatter array. That stays for a kernel that
// can tell, if no input is skipped by it. An array that takes atomics collects from the positions,
// and does not number them.
int leaderOfScatter(const StreamCall& call, int scatter) {
    const int input = call.largestInput();
    if (input < 0) return scatter;
    const auto readsAll = [&](int leader) {
        return firstSkippedInput(call, call.view(leader)->rank, call.view(leader)->extents) < 0;
    };
    const LoadedKernel& kernel = call.kernel();
    const View& array = *call.view(scatter);
    const bool collects = kernel.hasAtomicOutput() && !call.options().domain.size;
    if (array.count() == 0 && !collects) return scatter;
    const bool canTell = kernel.traits.usesPosition || kernel.traits.groupSize > 0 ||
                         call.options().domain.isSet() || array.executed;
    const bool wantsArray = (canTell && !collects) || !readsAll(input);
    return wantsArray && readsAll(scatter) ? scatter : input;
}

int leaderOfOutputs(const StreamCall& call, int leader) {
    for (int index = leader + 1; index < call.parameterCount(); ++index)
        if (call.parameter(index).kind == ParameterKind::Output && call.view(index) &&
            call.view(index)->extents != call.view(leader)->extents)
            Call::refuse(concat("the outputs ", call.describe(leader), " and ",
                                call.describe(index), " must have one shape"));
    return leader;
}

/// A setting with one number in all components, such as `uint4(n)`, is for the dimensions that
/// exist.
uint32_t componentOf(const uint4& setting, int dimension, int rank) {
    return dimension >= rank && setting == uint4(setting.x) ? 0 : setting[dimension];
}

/// Gives whether the box lies inside the space.
bool narrowToDomain(Space& space, const ExecutionDomain& domain) {
    const auto& [offset, size] = domain;
    bool fits = true;
    double positions = 1; // An empty box counts by its other extents, as an empty stream does.
    for (int dimension = 0; dimension < ir::maxRank; ++dimension) {
        const int64_t first = offset ? componentOf(*offset, dimension, space.rank) : 0;
        int64_t end = size ? first + componentOf(*size, dimension, space.rank)
                           : std::max<int64_t>(first, space.end[dimension]);
        // Programs fill the components that they do not use with 0 or with 1.
        if (dimension >= space.rank) end = std::max<int64_t>(end, first + 1);
        if (end > INT32_MAX)
            Call::refuse(concat("domainOffset and domainSize reach past position ", INT32_MAX));
        space.first[dimension] = static_cast<int32_t>(first);
        space.end[dimension] = static_cast<int32_t>(end);
        fits &= end <= space.extents[dimension];
        positions *= std::max(space.end[dimension], 1);
    }
    if (positions > largestSize)
        Call::refuse(concat("domainOffset and domainSize reach to ",
                            describePosition(ir::maxRank, space.end),
                            ", which makes more than 2^62 positions"));
    return fits;
}

Space spaceOf(const View& view) {
    Space space{view.rank, view.extents, {}, view.extents};
    if (view.executed) space.end[0] = *view.executed;
    return space;
}

Space spaceOfStream(const StreamCall& call, int leader) {
    Space space = spaceOf(*call.view(leader));
    if (call.options().domain.isSet() && !narrowToDomain(space, call.options().domain))
        Call::refuse(concat("domainOffset and domainSize reach outside ", call.describe(leader)));
    if (!space.isEmpty()) requireFittingInputs(call, space.rank, space.extents);
    return space;
}

/// For a kernel with only scatter outputs, whose streams are only a guess at its positions.
Space spaceOfScatter(const StreamCall& call, int scatter) {
    Space space = spaceOf(*call.view(leaderOfScatter(call, scatter)));
    if (const auto executed = call.view(scatter)->executed)
        space.end[0] = std::min(space.end[0], *executed);
    if (call.options().domain.isSet()) {
        const int input = call.largestInput();
        if (!narrowToDomain(space, call.options().domain) ||
            (input >= 0 && call.view(input)->extents == space.end)) {
            space.extents = space.end;
            space.rank = input < 0 ? 1 : call.view(input)->rank;
            for (int dimension = space.rank; dimension < ir::maxRank; ++dimension)
                if (space.end[dimension] > 1) space.rank = dimension + 1;
        }
    }
    const int skipped = space.isEmpty() ? -1 : firstSkippedInput(call, space.rank, space.extents);
    if (skipped < 0) return space;
    call.requireElements();
    requireFittingInputs(call, space.rank, space.extents);
    Call::refuse(concat("running over ", describe(shapeOf(space.rank, space.extents)),
                        " would skip elements of ", call.describe(skipped),
                        "; give the inputs one shape, or read this one as a gather array"));
}

} // namespace

Space positionsOf(const StreamCall& call) {
    if (const int output = call.first(ParameterKind::Output); output >= 0)
        return spaceOfStream(call, leaderOfOutputs(call, output));
    const int scatter = call.first(ParameterKind::Scatter);
    return scatter >= 0 ? spaceOfScatter(call, scatter) : spaceOfStream(call, call.largestInput());
}

} // namespace brook::runtime
