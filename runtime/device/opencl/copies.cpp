#include "device/opencl/copies.h"

#include <algorithm>

namespace brook::runtime::opencl {
namespace {

void copyRow(cl_command_queue queue, const Rows& to, const Rows& from, size_t bytes) {
    if (from.isOnHost)
        loader().clEnqueueWriteBuffer(queue, bufferOf(to.memory), CL_TRUE, to.offset, bytes,
                                      static_cast<char*>(from.memory) + from.offset, 0, nullptr,
                                      nullptr);
    else if (to.isOnHost)
        loader().clEnqueueReadBuffer(queue, bufferOf(from.memory), CL_TRUE, from.offset, bytes,
                                     static_cast<char*>(to.memory) + to.offset, 0, nullptr,
                                     nullptr);
    else
        loader().clEnqueueCopyBuffer(queue, bufferOf(from.memory), bufferOf(to.memory), from.offset,
                                     to.offset, bytes, 0, nullptr, nullptr);
}

void copyRectangle(cl_command_queue queue, const Rows& to, const Rows& from, size_t rowBytes,
                   size_t rowCount) {
    const auto originOf = [](const Rows& rows) {
        return std::array<size_t, 3>{rows.offset % rows.pitch, rows.offset / rows.pitch, 0};
    };
    const auto toOrigin = originOf(to);
    const auto fromOrigin = originOf(from);
    const std::array<size_t, 3> region{rowBytes, rowCount, 1};
    if (from.isOnHost)
        loader().clEnqueueWriteBufferRect(queue, bufferOf(to.memory), CL_TRUE, toOrigin.data(),
                                          fromOrigin.data(), region.data(), to.pitch, 0, from.pitch,
                                          0, from.memory, 0, nullptr, nullptr);
    else if (to.isOnHost)
        loader().clEnqueueReadBufferRect(queue, bufferOf(from.memory), CL_TRUE, fromOrigin.data(),
                                         toOrigin.data(), region.data(), from.pitch, 0, to.pitch, 0,
                                         to.memory, 0, nullptr, nullptr);
    else
        loader().clEnqueueCopyBufferRect(queue, bufferOf(from.memory), bufferOf(to.memory),
                                         fromOrigin.data(), toOrigin.data(), region.data(),
                                         from.pitch, 0, to.pitch, 0, 0, nullptr, nullptr);
}

Rows moved(Rows side, size_t rows, size_t bytes) {
    side.offset += rows * side.pitch + bytes;
    return side;
}

bool hasWholeRows(const Rows& side, size_t count) {
    return side.isOnHost || (side.offset / side.pitch + count) * side.pitch <=
                                infoOf<size_t>(bufferOf(side.memory), CL_MEM_SIZE);
}

} // namespace

// NVIDIA's driver refuses some rectangles that do not lie in whole rows, counted from the buffer's
// start. In paged memory, rows may start anywhere.
void enqueueCopy(cl_command_queue queue, const Rows& to, const Rows& from, size_t rowBytes,
                 size_t rowCount) {
    if (rowCount == 1) return copyRow(queue, to, from, rowBytes);
    const size_t room =
        std::min(to.pitch - to.offset % to.pitch, from.pitch - from.offset % from.pitch);
    if (room < rowBytes) {
        enqueueCopy(queue, to, from, room, rowCount);
        enqueueCopy(queue, moved(to, 0, room), moved(from, 0, room), rowBytes - room, rowCount);
    } else if (hasWholeRows(to, rowCount) && hasWholeRows(from, rowCount)) {
        copyRectangle(queue, to, from, rowBytes, rowCount);
    } else {
        const size_t last = rowCount - 1;
        enqueueCopy(queue, to, from, rowBytes, last);
        copyRow(queue, moved(to, last, 0), moved(from, last, 0), rowBytes);
    }
}

} // namespace brook::runtime::opencl
