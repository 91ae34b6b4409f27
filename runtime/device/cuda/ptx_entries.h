// The driver compiles a whole PTX module at once, at a fifth of a second for each entry point. So
// each one that is launched becomes a module of its own.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace brook::runtime::cuda {

class PtxEntries {
public:
    /// Takes NVRTC's text.
    explicit PtxEntries(std::string text);
    PtxEntries(const PtxEntries&) = delete;

    /// The text without the other entry points.
    std::string moduleOf(std::string_view name) const;

private:
    struct Entry {
        size_t place; ///< Its offset in `rest_`.
        std::string_view text;
    };

    std::string text_;
    std::string rest_; ///< The text outside all entry points.
    std::map<std::string_view, Entry> entries_;
};

} // namespace brook::runtime::cuda
