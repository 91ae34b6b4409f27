// The blocks: which site has memory for which of their bytes, which holds their values, and the
// transfers that follow from that.
//
// Note: blocks
// A block has the same offsets on every site, but memory only where that site has needed some. A
// copy stays valid until another site writes those bytes, so a halo or a table is sent again only
// after it has changed. When a device is full, its least recently used blocks go to the host.
#pragma once

#include "slabs/directory.h"
#include "slabs/sites.h"

#include <list>

namespace brook::runtime::slabs {

struct Block {
    struct Copy {
        RangeSet pages; ///< Those that have memory.
        int64_t lastUse = 0;
    };

    BlockId id = 0;
    int64_t size = 0; ///< As it was asked for. An alias may reach a little further.
    Directory directory{};
    std::map<int, Copy> copies{}; ///< By site.
    /// Other code can reach the home's copy, so that is the true one between any two of our uses.
    bool isShared = false;
};

/// Leaves the choice of a site to the store.
constexpr int anySite = -1;

/// One side of a copy.
struct BlockRows {
    Block* block = nullptr; ///< If null, the offset is an address in this process.
    int64_t offset = 0;
    int64_t pitch = 0;
    int site = anySite; ///< Of a target: where its new values are to be.

    /// The rows' memory is a Block, unless it is on the host.
    static BlockRows of(const Rows& rows, int site = anySite);
};

class Store {
public:
    explicit Store(Sites& sites) : sites_(sites) {}

    /// Its bytes mean nothing. One that already has memory on `likelySite` is preferred.
    Block& take(int64_t size, int likelySite = anySite);
    void giveBack(Block& block);

    /// Whether a block of this size is shared out among the sites, and not kept at home.
    bool isLarge(int64_t size) const;
    /// Where a site's share of so many elements begins. Streams of equal length are cut alike, and
    /// at multiples of a large power of two, which leaves a reduction few runs.
    int64_t startOfShare(int64_t count, int site) const;
    int64_t granuleOf(int64_t count) const;
    /// The memory that a site needs for these bytes of a block of that size.
    int64_t bytesToHold(int64_t size, int site, const RangeSet& ranges) const;

    /// The memory that the site has for other bytes of the block than these.
    int64_t surplusOf(const Block& block, int site, const RangeSet& ranges) const;

    /// Until the next call of this, no block that is used is moved out to make room for another.
    void beginUse() { ++clock_; }
    /// Gives the bytes memory on the site. Throws OutOfMemory.
    void hold(Block& block, int site, Range range);
    /// The same, with their values in it.
    void fetch(Block& block, int site, Range range);
    static void noteWritten(Block& block, int site, Range range) {
        block.directory.assign(range, {{site}});
    }
    /// Frees the site's memory for the block. Values that only it holds go to the host.
    void evict(Block& block, int site);
    /// The same, for a block whose values no one needs.
    void discard(Block& block, int site) {
        block.directory = {};
        evict(block, site);
    }
    /// The two must not overlap.
    void copy(BlockRows to, BlockRows from, int64_t rowBytes, int64_t rowCount, int lane = noLane);

    // Around each use of a block that may be shared.
    static void trustHome(Block& block);
    void bringHome(Block& block);

    // For tests.
    /// The most memory that blocks have had on the site at once.
    int64_t peakBytesOf(int site) const { return usage_[site].peak; }
    /// The most that one site which computes has had for one block.
    int64_t largestCopy() const { return largestCopy_; }
    void forgetPeaks();

private:
    struct Usage {
        int64_t now = 0;
        int64_t peak = 0;
    };

    Range pagesOf(int64_t size, int site, Range range) const;
    void makeRoom(int site, int64_t bytes);
    void destroy(Block& block);
    /// With the site that the store would choose for each part.
    std::vector<std::pair<int, Range>> ownersOf(const Block& block, Range range) const;
    int nearestOf(const Holders& holders, int site) const;
    void copyTo(int site, const Transfer& rows, Block* from);

    Sites& sites_;
    std::map<BlockId, Block> blocks_;
    std::list<Block*> idle_; ///< The oldest first.
    std::vector<Usage> usage_ = std::vector<Usage>(sites_.host() + 1);
    int64_t largestCopy_ = 0;
    BlockId lastId_ = hostAddress;
    int64_t clock_ = 1;
};

/// A block for as long as this lives.
using Lease = std::shared_ptr<Block>;
inline Lease lease(Store& store, int64_t size, int likelySite = anySite) {
    return {&store.take(size, likelySite), [&store](Block* block) { store.giveBack(*block); }};
}

} // namespace brook::runtime::slabs
