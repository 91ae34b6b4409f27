#include "support/shared_library.h"

#include "support/environment.h"
#include "support/text.h"

#include <cstdlib>
#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <span>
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

std::string SharedLibrary::folder() const {
    const link_map* map = nullptr;
    const std::string path = dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : name_;
    return path.substr(0, path.rfind('/') + 1);
}

void* SharedLibrary::find(const char* symbol) const {
    void* address = dlsym(handle_, symbol);
    if (!address) throw std::runtime_error(concat(name_, " is too old: it lacks ", symbol));
    return address;
}

std::vector<std::string> cudaLibraryNames(const std::string& name,
                                          const std::vector<std::string>& versions) {
    std::vector<std::string> folders{""};
    if (const auto home = environmentIfSet(Env::CUDA_HOME))
        folders.push_back(concat(*home, "/lib64/"));
    folders.emplace_back("/usr/local/cuda/lib64/");
    glob_t toolkits{};
    if (glob("/usr/local/cuda-*/lib64/", 0, nullptr, &toolkits) == 0) {
        const std::span found(toolkits.gl_pathv, toolkits.gl_pathc);
        folders.insert(folders.end(), found.rbegin(), found.rend());
    }
    globfree(&toolkits);

    std::vector<std::string> names;
    for (const std::string& folder : folders) {
        const std::string file = concat(folder, "lib", name, ".so");
        names.push_back(file);
        for (const std::string& version : versions) names.push_back(concat(file, '.', version));
    }
    return names;
}

} // namespace brook
