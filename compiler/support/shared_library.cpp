#include "support/shared_library.h"

#include "support/text.h"

#include <cstdlib>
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

std::vector<std::string> cudaLibraryNames(const std::string& name,
                                          const std::vector<std::string>& versions) {
    const std::string file = concat("lib", name, ".so");
    std::vector<std::string> names{file};
    for (const std::string& version : versions) names.push_back(concat(file, '.', version));
    for (const char* root : {static_cast<const char*>(std::getenv("CUDA_HOME")), "/usr/local/cuda"})
        if (root) names.push_back(concat(root, "/lib64/", file));
    return names;
}

} // namespace brook
