#include "slabs/directory.h"

namespace brook::runtime::slabs {

std::vector<Directory::Entry> Directory::entriesIn(Range range, int lacking) const {
    std::vector<Entry> found;
    for (auto next = entries_.upper_bound(range.first); range.size() > 0; ++next) {
        const Holders& holders = std::prev(next)->second;
        const int64_t end = next == entries_.end() ? range.end : std::min(next->first, range.end);
        if (!holders.has(lacking)) found.push_back({{range.first, end}, holders});
        if (end == range.end) break;
        range.first = end;
    }
    return found;
}

Directory::Entries::iterator Directory::splitAt(int64_t byte) {
    const auto before = std::prev(entries_.upper_bound(byte));
    return before->first == byte ? before : entries_.emplace_hint(before, byte, before->second);
}

void Directory::joinEqualNeighbours(Range range) {
    for (auto next = entries_.lower_bound(std::max<int64_t>(range.first, 1));
         next != entries_.end() && next->first <= range.end;)
        next = next->second == std::prev(next)->second ? entries_.erase(next) : std::next(next);
}

void Directory::assign(Range range, const Holders& holders) {
    if (range.size() == 0) return;
    const auto end = splitAt(range.end);
    const auto first = splitAt(range.first);
    first->second = holders;
    entries_.erase(std::next(first), end);
    joinEqualNeighbours(range);
}

void Directory::addHolder(Range range, int site) {
    const auto end = splitAt(range.end);
    for (auto each = splitAt(range.first); each != end; ++each)
        if (!each->second.has(site)) each->second.sites.push_back(site);
    joinEqualNeighbours(range);
}

void Directory::removeHolder(int site) {
    for (auto& [first, holders] : entries_) std::erase(holders.sites, site);
    joinEqualNeighbours({0, INT64_MAX});
}

} // namespace brook::runtime::slabs
