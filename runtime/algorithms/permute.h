#pragma once

#include "types.h"

namespace brook::algorithms {

/// The lines as the rows of a stream of two dimensions.
stream asRows(In given, const Lines& lines);
/// The reverse, in any shape.
stream fromRows(In rows, const Lines& lines);

} // namespace brook::algorithms
