#include "graph/value.h"

namespace brook::runtime::graph {

Buffer takeBuffer(Device& device, const Value& value, const Box& box) {
    try {
        return device.pool().take(value.bytes());
    } catch (const OutOfMemory& cause) {
        refuseMemory(device, value, box, cause.what());
    }
}

void refuseMemory(const Device& device, const Value& value, const Box& box,
                  std::string_view cause) {
    throw OutOfMemory(concat("no memory on ", device.name(), " for the ", value.bytes(),
                             " bytes of ",
                             box.count() == value.elementCount ? "" : "a stream with a domain of ",
                             "shape ", describe(box.shape()), " (", cause, ')'));
}

} // namespace brook::runtime::graph
