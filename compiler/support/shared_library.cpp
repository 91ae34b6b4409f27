#include "support/shared_library.h"

#include "support/text.h"

#include <dlfcn.h>
#include <stdexcept>

namespace brook {

SharedLibrary::SharedLibrary(const std::vector<std::string>& candidates) {
    std::string firstReason;
    for (const std::string& candidate : candidates) {
        handle_ = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
        if (handle_) {
            name_ = candidate;
            return;
        }
        const char* reason = dlerror();
        if (firstReason.empty()) firstReason = reason;
    }
    throw std::runtime_error(firstReason);
}

bool SharedLibrary::has(const char* symbol) const { return dlsym(handle_, symbol) != nullptr; }

void* SharedLibrary::find(const char* symbol) const {
    void* address = dlsym(handle_, symbol);
    if (!address) throw std::runtime_error(concat(name_, " is too old: it lacks ", symbol));
    return address;
}

} // namespace brook
