// cuBLAS and cuFFT. Each function gives false, with `to` undefined, unless its streams are on a
// CUDA device and some version of its library can do the work there. The streams are scratch or
// aliases.
#pragma once

#include "types.h"

namespace brook::algorithms {

/// In three dimensions. All have floats or doubles, or else `to` has floats and the others `half`
/// or `bfloat16`.
bool multiplyByVendor(In left, In right, Out to);
/// Transforms all dimensions but the first, of float2 or double2, and does not divide.
bool transformByVendor(In from, Out to, int sign);

} // namespace brook::algorithms
