// The desugarer, the checker, and the passes that take what they accept to a GPU.
#include "host/device_code.h"
#include "source.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    if (const auto program = compileBytes(data, size))
        brook::host::DeviceCode("fuzz.br", program->kernels).openCl();
    return 0;
}
