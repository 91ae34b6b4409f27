#pragma once

#include <dlfcn.h>
#include <link.h>

namespace brook::runtime {

/// Keeps dlclose from unloading the library that holds this address.
inline void keepLoaded(const void* address) {
    Dl_info symbol;
    void* library = nullptr;
    if (dladdr1(address, &symbol, &library, RTLD_DL_LINKMAP))
        dlopen(static_cast<link_map*>(library)->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

} // namespace brook::runtime
