#include "api/whole_device.h"

#include "graph/graph.h"
#include "slabs/current_device.h"

namespace brook::runtime {
namespace {

Devices partsOf(Device& device) {
    Device* overflow = usedOverflowOf(device);
    return overflow ? Devices{&device, overflow} : Devices{&device};
}

} // namespace

bool startAllOn(Device& device) {
    bool areOver = true;
    for (Device* part : partsOf(device)) {
        graph::Graph::of(*part).startAll();
        areOver &= part->isIdle();
    }
    return areOver;
}

void finishAllOn(Device& device) {
    for (Device* part : partsOf(device)) graph::Graph::of(*part).finish();
}

} // namespace brook::runtime
