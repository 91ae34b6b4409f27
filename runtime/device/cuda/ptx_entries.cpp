#include "device/cuda/ptx_entries.h"

namespace brook::runtime::cuda {

PtxEntries::PtxEntries(std::string text) : text_(std::move(text)) {
    constexpr std::string_view opening = "\n.visible .entry ";
    std::string_view ptx = text_;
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
