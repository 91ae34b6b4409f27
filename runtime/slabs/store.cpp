#include "slabs/store.h"

#include "base/options.h"

#include <bit>

namespace brook::runtime::slabs {
namespace {

int64_t roundedUp(int64_t count, int64_t unit) {
    return codegen::divideRoundingUp(count, unit) * unit;
}

/// With the room that `aliasOf` counts on.
int64_t bytesOfBlock(int64_t size) { return roundedUp(std::max<int64_t>(size, 1), 64); }

Range rangeOf(const Place& place, const Transfer& rows) {
    return {place.offset, place.offset + (rows.rowCount - 1) * place.pitch + rows.rowBytes};
}

/// The parts of a transfer that have one of its sides in this range: whole rows, and a piece of a
/// row before them and after them.
std::vector<Transfer> partsIn(const Transfer& all, const Place& side, Range range) {
    range = range.within(rangeOf(side, all));
    if (range.size() == 0) return {};
    const int64_t pitch = all.rowCount > 1 ? side.pitch : all.rowBytes;
    const auto [firstRow, firstByte] = std::div(range.first - side.offset, pitch);
    const auto [lastRow, lastByte] = std::div(range.end - 1 - side.offset, pitch);
    std::vector<Transfer> parts;
    const auto add = [&](int64_t row, int64_t endRow, Range bytes) {
        bytes = bytes.within({0, all.rowBytes});
        if (row >= endRow || bytes.size() == 0) return;
        Transfer& part = parts.emplace_back(all);
        for (Place* place : {&part.to, &part.from})
            place->offset += row * place->pitch + bytes.first;
        part.rowBytes = bytes.size();
        part.rowCount = endRow - row;
    };
    if (firstRow == lastRow) return add(firstRow, firstRow + 1, {firstByte, lastByte + 1}), parts;
    const int64_t firstWhole = firstRow + (firstByte > 0);
    const int64_t endOfWhole = lastRow + (lastByte + 1 >= all.rowBytes);
    add(firstRow, firstWhole, {firstByte, all.rowBytes});
    add(firstWhole, endOfWhole, {0, all.rowBytes});
    add(endOfWhole, lastRow + 1, {0, lastByte + 1});
    return parts;
}

} // namespace

BlockRows BlockRows::of(const Rows& rows, int site) {
    const auto offset = static_cast<int64_t>(rows.offset);
    const auto pitch = static_cast<int64_t>(rows.pitch);
    if (rows.isOnHost) return {nullptr, std::bit_cast<int64_t>(rows.memory) + offset, pitch};
    return {static_cast<Block*>(rows.memory), offset, pitch, site};
}

Block& Store::take(int64_t size, int likelySite) {
    const auto found = std::find_if(idle_.rbegin(), idle_.rend(), [&](const Block* each) {
        return each->size == size && (likelySite == anySite || each->copies.contains(likelySite));
    });
    if (found == idle_.rend()) {
        ++lastId_;
        return blocks_[lastId_] = {lastId_, size};
    }
    Block& block = **found;
    idle_.erase(std::next(found).base());
    return block;
}

void Store::giveBack(Block& block) {
    // The next user would most likely not need all the memory that a gather has taken.
    constexpr int64_t negligibleBytes = 4 << 20;
    const auto holdsTooMuch = [&](const auto& entry) {
        const int site = entry.first;
        const double share =
            site == sites_.host() ? 1 : sites_[site + 1].firstShare - sites_[site].firstShare;
        return sites_[site].isSparse(block.size) &&
               static_cast<double>(entry.second.pages.size() - negligibleBytes) >
                   1.5 * share * static_cast<double>(block.size);
    };
    if (block.isShared || std::ranges::any_of(block.copies, holdsTooMuch)) return destroy(block);
    block.directory = {};
    for (auto& [site, copy] : block.copies) copy.lastUse = 0;
    idle_.push_back(&block);

    std::vector<int64_t> idleBytes(usage_.size());
    const auto fits = [&](const auto& entry) {
        const int site = entry.first;
        return (idleBytes[site] += entry.second.pages.size()) <= sites_[site].facts.memoryBytes / 8;
    };
    size_t kept = 0;
    for (auto each = idle_.rbegin(); each != idle_.rend() && kept < 64 + 4 * usage_.size() &&
                                     std::ranges::all_of((*each)->copies, fits);
         ++each)
        ++kept;
    for (; idle_.size() > kept; idle_.pop_front()) destroy(*idle_.front());
}

void Store::destroy(Block& block) {
    for (const auto& [site, copy] : block.copies) {
        sites_.add(site, Drop{.block = block.id});
        usage_[site].now -= copy.pages.size();
    }
    blocks_.erase(block.id);
}

bool Store::isLarge(int64_t size) const {
    // About a tenth of a millisecond's work for the home, which pays for the messages.
    const int64_t fewestBytes = sites_[0].facts.isGpu ? 64 << 20 : 1 << 20;
    return size >= fewestBytes || slabOptions().seed;
}

int64_t Store::granuleOf(int64_t count) const {
    // Shares then differ from their due by a few percent at most.
    constexpr int64_t granulesInShare = 32;
    return std::bit_floor<uint64_t>(std::max<int64_t>(count / sites_.host() / granulesInShare, 1));
}

int64_t Store::startOfShare(int64_t count, int site) const {
    if (site == sites_.host()) return count;
    const int64_t granule = granuleOf(count);
    const double exact = static_cast<double>(count) * sites_[site].firstShare;
    return std::min<int64_t>(std::llround(exact / static_cast<double>(granule)) * granule, count);
}

Range Store::pagesOf(int64_t size, int site, Range range) const {
    if (!sites_[site].isSparse(size)) return {0, bytesOfBlock(size)};
    const int64_t page = sites_[site].facts.pageBytes;
    return range.size() > 0 ? Range{range.first / page * page, roundedUp(range.end, page)}
                            : Range{};
}

int64_t Store::bytesToHold(int64_t size, int site, const RangeSet& ranges) const {
    RangeSet pages;
    pages.add(pagesOf(size, site, {}));
    for (const Range& each : ranges.ranges()) pages.add(pagesOf(size, site, each));
    return pages.size();
}

int64_t Store::surplusOf(const Block& block, int site, const RangeSet& ranges) const {
    const auto copy = block.copies.find(site);
    if (copy == block.copies.end() || block.isShared) return 0;
    RangeSet both = copy->second.pages;
    for (const Range& each : ranges.ranges()) both.add(each);
    return bytesToHold(block.size, site, both) - bytesToHold(block.size, site, ranges);
}

void Store::hold(Block& block, int site, Range range) {
    const bool isNew = !block.copies.contains(site);
    Block::Copy& copy = block.copies[site];
    copy.lastUse = clock_;
    std::vector<Range> gaps = copy.pages.gapsIn(pagesOf(block.size, site, range));
    if (isNew && gaps.empty()) gaps.emplace_back();
    try {
        for (const Range& gap : gaps) {
            makeRoom(site, gap.size());
            sites_.hold(site, {0, block.id, bytesOfBlock(block.size),
                               sites_[site].isSparse(block.size), gap.first, gap.size()});
            copy.pages.add(gap);
            Usage& usage = usage_[site];
            usage.now += gap.size();
            usage.peak = std::max(usage.peak, usage.now);
            if (site != sites_.host()) largestCopy_ = std::max(largestCopy_, copy.pages.size());
        }
    } catch (const Failure&) {
        if (isNew) evict(block, site);
        throw;
    }
}

void Store::makeRoom(int site, int64_t bytes) {
    const Site& full = sites_[site];
    while (bytes > full.capacity - usage_[site].now) {
        Block* oldest = nullptr;
        int64_t lastUse = full.spills() ? clock_ : 1;
        for (auto& [id, block] : blocks_)
            if (const auto copy = block.copies.find(site);
                !block.isShared && copy != block.copies.end() && copy->second.lastUse < lastUse) {
                oldest = &block;
                lastUse = copy->second.lastUse;
            }
        if (!oldest)
            throw OutOfMemory(concat(full.name, " is out of memory: it needs ",
                                     usage_[site].now + bytes, " bytes, and may take ",
                                     full.capacity));
        evict(*oldest, site);
    }
}

void Store::evict(Block& block, int site) {
    const auto copy = block.copies.find(site);
    if (copy == block.copies.end()) return;
    for (const auto& [range, holders] : block.directory.entriesIn({0, bytesOfBlock(block.size)}))
        if (holders.sites == std::vector{site} && !holders.areZeros)
            fetch(block, sites_.host(), range);
    block.directory.removeHolder(site);
    sites_.add(site, Drop{.block = block.id});
    usage_[site].now -= copy->second.pages.size();
    block.copies.erase(copy);
    sites_.flush();
}

int Store::nearestOf(const Holders& holders, int site) const {
    if (holders.has(site)) return site;
    const auto found = std::ranges::find(holders.sites, sites_[site].rank,
                                         [&](int each) { return sites_[each].rank; });
    return found == holders.sites.end() ? holders.sites[0] : *found;
}

void Store::fetch(Block& block, int site, Range range) {
    hold(block, site, range);
    for (const auto& [missing, holders] : block.directory.entriesIn(range, site)) {
        if (holders.areZeros)
            sites_.add(site,
                       Fill{0, block.id, missing.first, missing.size(), std::string(1, '\0')});
        else if (!holders.sites.empty())
            sites_.add({sites_.placeOf(site, block.id, missing.first),
                        sites_.placeOf(nearestOf(holders, site), block.id, missing.first),
                        missing.size()});
        else
            continue;
        block.directory.addHolder(missing, site);
    }
}

std::vector<std::pair<int, Range>> Store::ownersOf(const Block& block, Range range) const {
    std::vector<std::pair<int, Range>> owners;
    const int count = isLarge(block.size) ? sites_.host() : 1;
    for (int site = 0; site < count; ++site) {
        const Range share{startOfShare(block.size, site), site + 1 < count
                                                              ? startOfShare(block.size, site + 1)
                                                              : bytesOfBlock(block.size)};
        // A call needs room for more than one stream.
        const bool fits = !sites_[site].spills() ||
                          pagesOf(block.size, site, share).size() <= sites_[site].capacity / 2;
        if (share.meets(range))
            owners.emplace_back(fits ? site : sites_.host(), share.within(range));
    }
    return owners;
}

void Store::copy(BlockRows to, BlockRows from, int64_t rowBytes, int64_t rowCount, int lane) {
    const auto placeOf = [&](const BlockRows& side) {
        return sites_.placeOf(sites_.host(), side.block ? side.block->id : hostAddress, side.offset,
                              side.pitch);
    };
    const Transfer all{placeOf(to), placeOf(from), rowBytes, rowCount, lane};
    if (!to.block) return copyTo(sites_.host(), all, from.block);
    const Range target = rangeOf(all.to, all);
    const bool hasGaps = target.size() > rowBytes * rowCount;
    for (const auto& [site, range] : to.site == anySite ? ownersOf(*to.block, target)
                                                        : std::vector{std::pair{to.site, target}}) {
        hasGaps ? fetch(*to.block, site, range) : hold(*to.block, site, range);
        for (const Transfer& part : partsIn(all, all.to, range)) copyTo(site, part, from.block);
        noteWritten(*to.block, site, range);
    }
}

void Store::copyTo(int site, const Transfer& rows, Block* from) {
    const auto add = [&](int source, Transfer part) {
        part.to = sites_.placeOf(site, part.to.block, part.to.offset, part.to.pitch);
        part.from = sites_.placeOf(source, part.from.block, part.from.offset, part.from.pitch);
        sites_.add(part);
    };
    if (!from) return add(sites_.host(), rows);
    const Range source = rangeOf(rows.from, rows);
    for (const auto& [range, holders] : from->directory.entriesIn(source))
        if (holders.areZeros && holders.sites.empty())
            for (const auto& [owner, share] : ownersOf(*from, range))
                // No plan has left room for them on a device that may be full.
                fetch(*from,
                      site != sites_.host() && sites_[owner].spills() ? sites_.host() : owner,
                      share);
    for (const auto& [range, holders] : from->directory.entriesIn(source))
        for (const Transfer& part : partsIn(rows, rows.from, range))
            if (!holders.sites.empty()) add(nearestOf(holders, site), part);
}

void Store::trustHome(Block& block) {
    if (block.isShared) noteWritten(block, 0, {0, bytesOfBlock(block.size)});
}

void Store::bringHome(Block& block) {
    if (block.isShared) fetch(block, 0, {0, bytesOfBlock(block.size)});
}

void Store::forgetPeaks() {
    for (; !idle_.empty(); idle_.pop_front()) destroy(*idle_.front());
    for (Usage& usage : usage_) usage.peak = usage.now;
    largestCopy_ = 0;
}

} // namespace brook::runtime::slabs
