#include "launch/copy_box.h"

#include "base/observe/spans.h"

namespace brook::runtime {

void splitIntoRows(size_t elementBytes, const CopySide& to, const CopySide& from,
                   const CopyRows& copyRows) {
    const Extents& extents = to.box.extents;
    const int64_t count = to.box.count();
    if (count == 0) return;
    int across = 1;
    int64_t rowLength = extents[0];
    const auto continuesRow = [&] {
        return extents[across] == 1 ||
               (to.box.strides[across] == rowLength && from.box.strides[across] == rowLength);
    };
    for (; across < ir::maxRank && continuesRow(); ++across) rowLength *= extents[across];
    const int64_t rowCount = across < ir::maxRank ? extents[across] : 1;
    for (int64_t plane = 0; plane < count / (rowLength * rowCount); ++plane) {
        const auto rowsOf = [&](const CopySide& side) {
            const int64_t pitch = across < ir::maxRank ? side.box.strides[across] : rowLength;
            int64_t first = side.box.offset();
            int64_t rest = plane;
            for (int dimension = across + 1; dimension < ir::maxRank; rest /= extents[dimension++])
                first += rest % extents[dimension] * side.box.strides[dimension];
            return Rows{side.memory, first * elementBytes, pitch * elementBytes, side.isOnHost};
        };
        copyRows(rowsOf(to), rowsOf(from), rowLength * elementBytes, rowCount);
    }
}

void copyBox(Device& device, size_t elementBytes, const CopySide& to, const CopySide& from,
             const std::function<observe::Label()>& label) {
    const int64_t count = to.box.count();
    if (count == 0) return;
    const char* way = from.isOnHost ? "upload" : to.isOnHost ? "download" : nullptr;
    const observe::Span span(device, [&] {
        return observe::Work{label ? label() : observe::labelOfTransfer(way ? way : "copy"),
                             count * static_cast<int64_t>(elementBytes) * (way ? 1 : 2)};
    });
    splitIntoRows(elementBytes, to, from, [&](const auto&... rows) { device.copy(rows...); });
}

} // namespace brook::runtime
