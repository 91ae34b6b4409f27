// The scan that suits any shape. Packing uses it, and so does the standard library.
#pragma once

#include "api/library/scan_constants.h"

#include <brook/core/basic_stream.h>

#include <functional>

namespace brook::runtime {

/// Scans along the second of three dimensions, or one row of ints, by an `op` of scan_constants.h.
/// Neighbouring lines start from the values of `first` in turn. `scanTotals` must give the
/// inclusive scan of a shorter stream. Throws Failure.
BROOK_API BasicStream
scannedByRuns(const BasicStream& from, int op, bool isExclusive, const BasicStream& first,
              const std::function<BasicStream(const BasicStream&)>& scanTotals);

} // namespace brook::runtime
