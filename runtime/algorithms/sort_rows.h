// The radix sort of rows of raw bits.
#pragma once

#include "types.h"

namespace brook::algorithms {

/// Rows of keys as uint or ulong, and of the uints that go with them.
struct Pairs {
    stream keys;
    stream values; ///< A dummy element, if the sort has no values.
};

struct SortRule {
    ulong3 order; ///< As `ordered` in sort_kernels.br takes it.
    int keyBits = 0;
    bool hasValues = false;
};

/// It is stable. One device sorts each row, so several can share them out.
Pairs sortedRows(const Pairs& pairs, const SortRule& rule);

} // namespace brook::algorithms
