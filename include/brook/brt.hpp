// BrookGPU's host API.
#ifndef BROOK_BRT_HPP
#define BROOK_BRT_HPP

#include "brookgpu/functions.h"
#include "brookgpu/iter.h"
#include "brookgpu/write_mask.h"
#include "core/c_library.h"
#include "core/fixed.h"

#ifndef BROOK_STREAM_H
// In a namespace of its own, so that Stream<T> can still be declared. See brookplus/stream_name.h.
#define BROOK_DETAIL_HAS_UNTYPED_STREAM
namespace brook {
namespace detail {
namespace brookgpu_names {
typedef StreamInterface Stream;
}
} // namespace detail
using namespace detail::brookgpu_names;
} // namespace brook
#endif

#endif
