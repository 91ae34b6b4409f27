// What Stream<T> needs of the library for Brook+'s own members.
#ifndef BROOK_BROOKPLUS_FUNCTIONS_H
#define BROOK_BROOKPLUS_FUNCTIONS_H

#include "../Device.h"
#include "../core/basic_stream.h"

namespace brook {
namespace detail {

BROOK_API Shape shapeFromFastest(int rank, const unsigned* extents);
BROOK_API BasicStream firstPositionsOf(const BasicStream& whole, int count);
BROOK_API Device* deviceOf(const BasicStream& given, unsigned* count);
/// Fails with BR_ERROR_NOT_SUPPORTED.
BROOK_API void refuseTextureSharing(const BasicStream& given);

} // namespace detail
} // namespace brook

#endif
