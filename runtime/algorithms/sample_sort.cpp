#include "sample_sort.h"

#include "fill.h"
#include "sort_kernels.h"

#include <algorithm>
#include <utility>

namespace brook::algorithms {
namespace {

/// For each bucket, from each piece. No bucket then exceeds its due by more than about a 16th.
constexpr int64_t samplesForBucket = 16;

/// The bits of a key before which no other sorts.
uint64_t lastKeyOf(const SortRule& rule) {
    const uint64_t sign = uint64_t{1} << (rule.keyBits - 1);
    const bool isFloat = rule.order.y != 0;
    if (!isFloat) return (sign | (sign - 1)) ^ rule.order.x ^ rule.order.z;
    return rule.order.z == 0 ? sign - 1 : sign | rule.order.y; // A NaN, or minus infinity.
}

/// A place in a stream of rows.
struct Spot {
    int64_t row = 0;
    int64_t column = 0;
};

class SampleSort {
public:
    SampleSort(const Pairs& pairs, const SortRule& rule, int64_t count)
        : given_(pairs), rule_(rule), count_(count), length_(pairs.keys.shape()[1]),
          pieceLength_(piecesOf(length_, count)) {}

    void sortRow(int64_t row, const Pairs& result) const {
        Pairs pieces = padded(pieceLength_);
        for (int64_t piece = 0; piece < count_; ++piece)
            move(given_, {row, piece * pieceLength_}, pieces, {piece, 0}, lengthOf(piece));
        pieces = sortedRows(pieces, rule_);

        const std::vector<int> ends = endsOfParts(pieces.keys);
        const auto endOf = [&](int64_t piece, int64_t bucket) {
            return bucket < 0 ? 0
                              : std::min<int64_t>(ends[piece * count_ + bucket], lengthOf(piece));
        };
        std::vector<int64_t> sizes(count_);
        for (int64_t piece = 0; piece < count_; ++piece)
            for (int64_t bucket = 0; bucket < count_; ++bucket)
                sizes[bucket] += endOf(piece, bucket) - endOf(piece, bucket - 1);
        Pairs buckets = padded(std::ranges::max(sizes));
        for (int64_t bucket = 0; bucket < count_; ++bucket)
            for (int64_t piece = 0, filled = 0; piece < count_; ++piece) {
                const int64_t first = endOf(piece, bucket - 1);
                const int64_t size = endOf(piece, bucket) - first;
                move(pieces, {piece, first}, buckets,
                     {bucket, std::exchange(filled, filled + size)}, size);
            }
        pieces = {};
        buckets = sortedRows(buckets, rule_);

        for (int64_t bucket = 0, done = 0; bucket < count_; done += sizes[bucket++])
            move(buckets, {bucket, 0}, result, {row, done}, sizes[bucket]);
    }

private:
    int64_t lengthOf(int64_t piece) const {
        return std::clamp<int64_t>(length_ - piece * pieceLength_, 0, pieceLength_);
    }

    /// A row for each piece. The keys that fill it stay at its end, since the sort is stable.
    Pairs padded(int64_t length) const {
        const auto rowsLike = [&](In each) -> stream {
            return scratchBeside(each, Shape(count_, length), typeOf(each));
        };
        Pairs rows{rowsLike(given_.keys),
                   rule_.hasValues ? rowsLike(given_.values) : given_.values};
        const uint64_t last = lastKeyOf(rule_);
        fillWith(rows.keys, {&last, typeOf(rows.keys)}, "key");
        return rows;
    }

    void move(const Pairs& from, Spot source, const Pairs& to, Spot target, int64_t count) const {
        const auto partOf = [&](In rows, Spot spot) {
            return domainOf(rows, Shape(spot.row, spot.column),
                            Shape(spot.row + 1, spot.column + count));
        };
        if (count == 0) return;
        copyDomain(partOf(from.keys, source), partOf(to.keys, target));
        if (rule_.hasValues) copyDomain(partOf(from.values, source), partOf(to.values, target));
    }

    /// For each piece and bucket, where that part of the piece ends. Equal keys go by their piece
    /// and their place in it, so they too are shared out evenly.
    std::vector<int> endsOfParts(In keys) const {
        const int64_t samples = std::min(samplesForBucket * count_, pieceLength_);
        const stream taken = scratchBeside(keys, Shape(count_, samples), bytes(sizeof(ulong3)));
        Kernel{brookSampleKeys_kernel}(keys, rule_.order, static_cast<int>(pieceLength_),
                                       static_cast<int>(samples), taken);
        std::vector<std::array<uint64_t, 3>> all(taken.size());
        download(taken, all.data());
        std::ranges::sort(all);
        for (int64_t bucket = 0; bucket < count_; ++bucket)
            all[bucket] = all[(bucket + 1) * samples - 1];

        const stream lasts = scratchBeside(keys, Shape(1, count_), bytes(sizeof(ulong3)));
        upload(all.data(), lasts);
        const stream ends = scratchBeside(keys, Shape(count_, count_), typeOf(Scalar::I32));
        Kernel{brookFindEnds_kernel}(keys, rule_.order, static_cast<int>(pieceLength_), lasts,
                                     ends);
        std::vector<int> found(ends.size());
        download(ends, found.data());
        return found;
    }

    const Pairs& given_;
    const SortRule& rule_;
    int64_t count_;
    int64_t length_;
    int64_t pieceLength_;
};

} // namespace

Pairs sortedInPieces(const Pairs& pairs, const SortRule& rule, int64_t pieceCount) {
    Pairs result{scratchLike(pairs.keys), scratchLike(pairs.values)};
    const SampleSort sort(pairs, rule, pieceCount);
    for (int64_t row = 0; row < pairs.keys.shape()[0]; ++row) sort.sortRow(row, result);
    return result;
}

} // namespace brook::algorithms
