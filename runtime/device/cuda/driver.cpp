#include "device/cuda/driver.h"

#include "support/shared_library.h"

namespace brook::runtime::cuda {

const Driver& driver() {
    static const Driver loaded = [] {
        const SharedLibrary library({"libcuda.so.1"});
        Driver functions;
#define BROOK_BIND(name, symbol, ...) library.bind(functions.name.unchecked, #symbol);
        BROOK_CUDA_FUNCTIONS(BROOK_BIND)
#undef BROOK_BIND
        return functions;
    }();
    return loaded;
}

void check(const char* function, int status) {
    if (status == 0) return;
    if (status == deinitialized)
        throw DriverHasShutDown("the CUDA driver has shut down, because the program is exiting");
    const char* text = nullptr;
    const bool isKnown = driver().cuGetErrorString.unchecked(status, &text) == 0 && text;
    const std::string message =
        concat(function, " failed: ", isKnown ? text : concat("error ", status));
    if (status == outOfMemory) throw OutOfMemory(message);
    throw Failure(message);
}

} // namespace brook::runtime::cuda
