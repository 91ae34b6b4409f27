// BrookGPU's host API.
#ifndef BROOK_BRT_HPP
#define BROOK_BRT_HPP

#include "brookgpu/functions.h"
#include "brookgpu/iter.h"
#include "brookgpu/write_mask.h"
#include "core/c_library.h"
#include "core/fixed.h"

#ifndef BROOK_STREAM_H
namespace brook {
namespace detail {
// In a namespace of its own, so that Stream<T> can still be declared, and then wins.
namespace brookgpu_names {
typedef StreamInterface Stream;
}
} // namespace detail
using namespace detail::brookgpu_names;
} // namespace brook
#endif

#endif
