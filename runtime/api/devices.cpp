// The functions of <brook/core/device.h>.
#include "api/operation.h"
#include "api/whole_device.h"
#include "slabs/current_device.h"

#include <brook/core/device.h>

const char* brook::deviceName() {
    const char* name = "none";
    runtime::attempt("choosing a device", BR_ERROR_NOT_SUPPORTED,
                     [&] { name = runtime::currentDevice().name().c_str(); });
    return name;
}

void brook::finish() {
    runtime::attempt("finish", BR_ERROR_KERNEL,
                     [] { runtime::finishAllOn(runtime::currentDevice()); });
}
