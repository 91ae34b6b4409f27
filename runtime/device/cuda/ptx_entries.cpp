#include "device/cuda/ptx_entries.h"

#include <cstdlib>
#include <cstring>

namespace brook::runtime::cuda {

int architectureOf(const char* ptx) {
    constexpr const char* directive = "\n.target sm_";
    const char* found = std::strstr(ptx, directive);
    return found ? static_cast<int>(std::strtol(found + std::strlen(directive), nullptr, 10)) : 0;
}

PtxEntries::PtxEntries(std::string_view ptx) {
    constexpr std::string_view opening = "\n.visible .entry ";

    for (size_t start = ptx.find(opening); start != std::string_view::npos;
         start = ptx.find(opening)) {
        rest_ += ptx.substr(0, start);
        ptx.remove_prefix(start);
        size_t length = ptx.find('{');
        for (int depth = 1; depth > 0;) {
            length = ptx.find_first_of("{}", length + 1);
            depth += ptx.at(length) == '{' ? 1 : -1;
        }
        const std::string_view name = ptx.substr(opening.size(), ptx.find('(') - opening.size());
        entries_[name] = {rest_.size(), ptx.substr(0, length + 1)};
        ptx.remove_prefix(length + 1);
    }
    rest_ += ptx;
}

std::string PtxEntries::moduleOf(std::string_view name) const {
    const Entry& entry = entries_.at(name);
    return std::string(rest_).insert(entry.place, entry.text);
}

} // namespace brook::runtime::cuda
