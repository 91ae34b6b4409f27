#pragma once

#include "types.h"

namespace brook::algorithms {

/// The lines as the rows of a stream of two dimensions.
stream asRows(In given, const Lines& lines);
/// Undoes asRows. The result may have any shape.
stream fromRows(In rows, const Lines& lines);

} // namespace brook::algorithms
