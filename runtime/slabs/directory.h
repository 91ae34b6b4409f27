// Which sites hold the present value of each byte of a block.
#pragma once

#include "slabs/byte_ranges.h"

#include <map>

namespace brook::runtime::slabs {

struct Holders {
    /// The one that wrote the bytes comes first. With none, they are zeros or mean nothing.
    std::vector<int> sites{};
    bool areZeros = false;

    bool has(int site) const { return std::ranges::count(sites, site) > 0; }
    bool operator==(const Holders&) const = default;
};

class Directory {
public:
    struct Entry {
        Range range;
        Holders holders;
    };

    /// They cover the range, in order. With `lacking`, those that that site holds are left out.
    std::vector<Entry> entriesIn(Range range, int lacking = -1) const;

    void assign(Range range, const Holders& holders);
    /// After a copy to that site.
    void addHolder(Range range, int site);
    void removeHolder(int site);

private:
    /// Each entry reaches up to the next.
    using Entries = std::map<int64_t, Holders>;

    Entries::iterator splitAt(int64_t byte);
    void joinEqualNeighbours(Range range);

    Entries entries_{{0, {}}};
};

} // namespace brook::runtime::slabs
