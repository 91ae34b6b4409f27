// bfloat16 on the host. This header stands apart because many programs have a type of that name.
#ifndef BROOK_CORE_BFLOAT16_H
#define BROOK_CORE_BFLOAT16_H

#include "cuda_types.h"
#include "stored_float.h"

namespace brook {
namespace detail {

BROOK_API ushort encodeBfloat16(float value);
BROOK_API float decodeBfloat16(ushort bits);

} // namespace detail
} // namespace brook

/// The upper 16 bits of a float, rounded as in kernels.
BROOK_DETAIL_HALF_FLOAT(bfloat16, Bfloat16)

#endif
