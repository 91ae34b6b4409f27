#include "api/stream_cell.h"

namespace brook::runtime {

StreamCell::StreamCell(Device& device, const TypeId& type, int64_t elementCount)
    : Cell(type.size, elementCount), device(&device), graph(&graph::Graph::of(device)),
      elementName_(type.name), elementSpelling_(type.spelling) {}

StreamCell::~StreamCell() {
    if (graph) graph->release(*this);
    try {
        returnToOwner();
    } catch (const Failure&) {
        setLastFailure(recordFailure("releasing a stream", BR_ERROR_KERNEL));
    }
}

void StreamCell::returnToOwner() const {
    if (sharing && sharing->isForeign && !sharing->isHandedOver.exchange(true)) device->finish();
}

detail::ElementType StreamCell::elementType() const {
    return {elementBytes, elementName_.empty() ? nullptr : elementName_.c_str(),
            elementSpelling_.empty() ? nullptr : elementSpelling_.c_str()};
}

void StreamCell::borrow(Memory memory) {
    Buffer borrowed = Buffer::borrowing(memory);
    graph->replace(*this, borrowed);
    isPinned = true;
    hasBeenWritten = true;
}

bool StreamCell::sharesMemoryWith(const StreamCell& other) const {
    return sharing && other.sharing && sharing->buffer == other.sharing->buffer &&
           std::max(sharing->begin, other.sharing->begin) <
               std::min(sharing->end, other.sharing->end);
}

void StreamCell::requireWritable() const {
    if (sharing && sharing->isReadOnly)
        throw Failure("a stream that wraps read-only memory cannot be written",
                      BR_ERROR_INVALID_PARAMATER);
}

} // namespace brook::runtime
