#include <brook/brookplus/functions.h>

#include "api/stream_handle.h"

#include <algorithm>

namespace brook::detail {

using namespace runtime;

Shape shapeFromFastest(int rank, const unsigned* extents) {
    if (!extents) return {};
    std::vector<unsigned> slowestFirst(extents, extents + std::min(rank, ir::maxRank));
    std::ranges::reverse(slowestFirst);
    return Shape::fromSlowest(rank, slowestFirst.data());
}

BasicStream firstPositionsOf(const BasicStream& whole, int count) {
    return streamOrFailure("execDomain", BR_ERROR_DOMAIN, [&] {
        View view = usableView(whole);
        if (view.rank != 1 || count < 0 || count > view.count())
            throw Failure(concat("the first ", count, " positions are no part of a row of shape ",
                                 describe(view.shape())));
        view.executed = count;
        return view;
    });
}

void refuseTextureSharing(const BasicStream& given) {
    operate(given, "sharing a texture", BR_ERROR_NOT_SUPPORTED, [](const View& /*view*/) {
        throw Failure("Direct3D and OpenGL textures are not supported");
    });
}

} // namespace brook::detail
