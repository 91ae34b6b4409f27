// The driver compiles a whole PTX module at once, at a fifth of a second for each entry point. So
// each one that is launched becomes a module of its own.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace brook::runtime::cuda {

/// The number in `.target sm_75`, or zero. It reads no further than that line.
int architectureOf(const char* ptx);

class PtxEntries {
public:
    /// Takes NVRTC's text, which must outlive this.
    explicit PtxEntries(std::string_view ptx);

    /// The text without the other entry points.
    std::string moduleOf(std::string_view name) const;

private:
    struct Entry {
        size_t place; ///< Its offset in `rest_`.
        std::string_view text;
    };

    std::string rest_;
    std::map<std::string_view, Entry> entries_;
};

} // namespace brook::runtime::cuda
