// Sorts rows that are too long for one device. A row is cut into pieces, which are sorted. Samples
// of those give the borders of about equal buckets, each piece sends each bucket its part, and the
// buckets are sorted. So no device holds much more than a piece.
#pragma once

#include "sort_rows.h"

namespace brook::algorithms {

/// It is stable.
Pairs sortedInPieces(const Pairs& pairs, const SortRule& rule, int64_t pieceCount);

} // namespace brook::algorithms
