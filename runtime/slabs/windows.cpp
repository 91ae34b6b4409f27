#include "slabs/windows.h"

namespace brook::runtime::slabs {

Window::Window(const Value& stream, const Footprint& touched, bool hasMargins) {
    // Rows keep their alignment, and so the schedules with wide loads.
    constexpr int alignment = 16;
    const Extents& extents = stream.box.extents;
    int slowest = ir::maxRank - 1;
    while (slowest > 0 && extents[slowest] == 1) --slowest;
    Region packed = touched.hull();
    if (hasMargins)
        packed.first[slowest] =
            std::ranges::max(touched.regions(), {}, &Region::count).first[slowest];
    packed.first[0] -= packed.first[0] % alignment;
    packed.end[0] = static_cast<int32_t>(std::min<int64_t>(
        codegen::divideRoundingUp(packed.end[0], alignment) * alignment, extents[0]));

    box = Box::dense(stream.box.rank, partOf(stream.box, packed).extents);
    const int64_t packedCount = box.count();
    box.extents = extents;
    const int64_t span =
        codegen::divideRoundingUp(Range::around(box, 1).end, alignment) * alignment;
    box.origin = (hasMargins ? span : 0) - partOf(box, packed).offset();
    size = (hasMargins ? 2 * span : packedCount) * stream.elementBytes;
    for (const Region& each : touched.regions())
        bytes.add(Range::around(partOf(box, each), stream.elementBytes));
}

} // namespace brook::runtime::slabs
