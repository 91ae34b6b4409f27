// For code that may still run after the program has closed the library that holds it.
#pragma once

#include <dlfcn.h>

namespace brook::runtime {

/// Keeps the library that holds this address for the life of the process.
inline void keepLoaded(const void* address) {
    if (Dl_info owner; dladdr(address, &owner))
        dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

} // namespace brook::runtime
