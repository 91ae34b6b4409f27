#include "sort_rows.h"

#include "kernels/sizes.h"
#include "scan.h"
#include "sort_kernels.h"

namespace brook::algorithms {
namespace {

/// Ranking takes one launch in place of several for each byte, but its work is quadratic in a row.
constexpr int longestRowToRank = 512;
/// The keys in a CPU's tile. Longer tiles leave fewer counts to scan, but fewer tasks for threads.
constexpr int tileOfOneMember = 1 << 16;

class RowSorter {
public:
    RowSorter(const Shape& shape, ulong3 rule, bool hasValues)
        : rule_(rule), hasValues_(hasValues), rows_(shape[0]), length_(static_cast<int>(shape[1])) {
    }

    Pairs sorted(Pairs pairs, int keyBits) const {
        if (length_ <= longestRowToRank) {
            Pairs placed = roomFor(pairs);
            Kernel{brookPlaceByRank_kernel}(pairs.keys, pairs.values, rule_, hasValues_, length_,
                                            placed.keys, placed.values);
            return placed;
        }
        const bool isAlone = traitsOf(pairs.keys).poolThreads > 0;
        const bool looksBack = !isAlone && traitsOf(pairs.keys).letsGroupsWait;
        const stream totals = looksBack ? totalsOf(pairs, keyBits) : stream();
        for (int shift = 0; shift < keyBits; shift += 8)
            pairs = isAlone     ? passedAlone(pairs, shift)
                    : looksBack ? placedInGroups(pairs, shift, totals, true)
                                : placedInGroups(pairs, shift, endsOfTiles(pairs, shift), false);
        return pairs;
    }

private:
    static Pairs roomFor(const Pairs& pairs) {
        return {scratchLike(pairs.keys), scratchLike(pairs.values)};
    }

    stream countsFor(const Pairs& pairs, int64_t tiles) const {
        return scratchBeside(pairs.keys, Shape(rows_, tiles, SORT_DIGITS), typeOf(Scalar::I32));
    }

    /// How often each byte of a row's keys has each digit.
    stream totalsOf(const Pairs& pairs, int keyBits) const {
        const int stretches = static_cast<int>(piecesOf(length_, SORT_STRETCH));
        const stream totals =
            zerosBeside(pairs.keys, Shape(rows_, keyBits / 8, SORT_DIGITS), typeOf(Scalar::I32));
        Kernel{brookCountAllDigits_kernel}.over(positions(int64_t{stretches} * MEMBERS, rows_),
                                                pairs.keys, rule_, keyBits, length_, stretches,
                                                totals);
        return totals;
    }

    stream endsOfTiles(const Pairs& pairs, int shift) const {
        const int tiles = static_cast<int>(piecesOf(length_, SORT_TILE));
        const stream counts = countsFor(pairs, tiles);
        Kernel{brookCountDigits_kernel}(pairs.keys, rule_, shift, length_, tiles, counts);
        return scanned(counts);
    }

    Pairs placedInGroups(const Pairs& pairs, int shift, const stream& ends, bool looksBack) const {
        const int tiles = static_cast<int>(piecesOf(length_, SORT_TILE));
        const stream tickets = zerosBeside(pairs.keys, Shape(rows_), typeOf(Scalar::I32));
        const stream board =
            zerosBeside(pairs.keys, looksBack ? Shape(rows_, tiles, SORT_DIGITS) : Shape(1, 1, 1),
                        typeOf(Scalar::I32));
        Pairs placed = roomFor(pairs);
        Kernel{brookPlaceTiles_kernel}.over(positions(int64_t{tiles} * MEMBERS, rows_), pairs.keys,
                                            pairs.values, ends, rule_, shift, hasValues_, looksBack,
                                            length_, tiles, tickets, board, placed.keys,
                                            placed.values);
        return placed;
    }

    Pairs passedAlone(const Pairs& pairs, int shift) const {
        const int64_t tiles = piecesOf(length_, tileOfOneMember);
        const stream counts = countsFor(pairs, tiles);
        Kernel{brookCountAlone_kernel}.over(positions(tiles, rows_), pairs.keys, rule_, shift,
                                            length_, tileOfOneMember, counts);
        const stream ends = scanned(counts);
        Pairs placed = roomFor(pairs);
        Kernel{brookPlaceAlone_kernel}.over(positions(tiles, rows_), pairs.keys, pairs.values, ends,
                                            rule_, shift, hasValues_, length_, tileOfOneMember,
                                            placed.keys, placed.values);
        return placed;
    }

    ulong3 rule_;
    bool hasValues_;
    int64_t rows_;
    int length_;
};

} // namespace

Pairs sortedRows(const Pairs& pairs, const SortRule& rule) {
    return RowSorter(pairs.keys.shape(), rule.order, rule.hasValues).sorted(pairs, rule.keyBits);
}

} // namespace brook::algorithms
