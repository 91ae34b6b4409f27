// Libraries opened at run time, so that a missing one removes a feature and nothing else.
#pragma once

#include <string>
#include <vector>

namespace brook {

class SharedLibrary {
public:
    /// Opens the first candidate that loads, for the life of the process. Throws
    /// std::runtime_error with the loader's reason if none does.
    explicit SharedLibrary(const std::vector<std::string>& candidates);

    /// Throws std::runtime_error if the library lacks the symbol.
    template <typename Function> void bind(Function*& function, const char* symbol) const {
        function = reinterpret_cast<Function*>(find(symbol));
    }
    bool has(const char* symbol) const;

private:
    void* find(const char* symbol) const;

    void* handle_ = nullptr;
    std::string name_;
};

/// Where to look for one of the CUDA toolkit's libraries.
std::vector<std::string> cudaLibraryNames(const std::string& name,
                                          const std::vector<std::string>& versions);

} // namespace brook
