// cuBLAS and cuFFT. Each function gives false, having done nothing, unless its streams are on a
// CUDA device and its library can be loaded. The streams are scratch or aliases.
#pragma once

#include "types.h"

namespace brook::algorithms {

/// Of floats or doubles, in three dimensions.
bool multiplyByVendor(In left, In right, Out to);
/// Transforms all dimensions but the first, of float2 or double2, and does not divide.
bool transformByVendor(In from, Out to, int sign);

} // namespace brook::algorithms
