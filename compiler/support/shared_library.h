// Libraries opened at run time, so that a missing one removes a feature and nothing else.
#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>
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
    /// Where the loader found it, with a closing slash.
    std::string folder() const;

    bool operator==(const SharedLibrary& other) const { return handle_ == other.handle_; }

private:
    void* find(const char* symbol) const;

    void* handle_ = nullptr;
    std::string name_;
};

/// The installed versions of one library, each opened only when those before it did not suit.
/// `Api` is made from a SharedLibrary, and throws std::runtime_error if that lacks a function.
/// It is not thread-safe.
template <typename Api> class LibraryVersions {
public:
    explicit LibraryVersions(std::vector<std::string> candidates)
        : candidates_(std::move(candidates)) {}

    /// The first for which `suits` gives true, or null.
    template <typename Suits> Api* find(const Suits& suits) {
        for (size_t index = 0; index < apis_.size() || openAnother(); ++index)
            if (suits(*apis_[index])) return apis_[index].get();
        return nullptr;
    }

    /// Why the first candidate that could not be used was passed over.
    const std::string& firstFailure() const { return firstFailure_; }

private:
    bool openAnother() {
        while (next_ < candidates_.size()) {
            try {
                const SharedLibrary library({candidates_[next_++]});
                if (std::ranges::find(opened_, library) != opened_.end()) continue;
                opened_.push_back(library);
                apis_.push_back(std::make_unique<Api>(library));
                return true;
            } catch (const std::runtime_error& error) {
                if (firstFailure_.empty()) firstFailure_ = error.what();
            }
        }
        return false;
    }

    std::vector<std::string> candidates_;
    size_t next_ = 0;
    std::vector<SharedLibrary> opened_;
    std::vector<std::unique_ptr<Api>> apis_;
    std::string firstFailure_;
};

/// Where to look for one of the CUDA toolkit's libraries: on the library path, in $CUDA_HOME, and
/// in each toolkit under /usr/local.
std::vector<std::string> cudaLibraryNames(const std::string& name,
                                          const std::vector<std::string>& versions);

} // namespace brook
