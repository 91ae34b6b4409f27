// The functions of <brook/core/device.h>.
#include "api/operation.h"
#include "graph/graph.h"
#include "slabs/current_device.h"

#include <brook/core/device.h>

const char* brook::deviceName() {
    const char* name = "none";
    runtime::attempt("choosing a device", BR_ERROR_NOT_SUPPORTED,
                     [&] { name = runtime::currentDevice().name().c_str(); });
    return name;
}

void brook::finish() {
    runtime::attempt("finish", BR_ERROR_KERNEL, [] {
        runtime::Device& device = runtime::currentDevice();
        runtime::graph::Graph::of(device).finish();
        if (runtime::Device* overflow = runtime::usedOverflowOf(device))
            runtime::graph::Graph::of(*overflow).finish();
    });
}
