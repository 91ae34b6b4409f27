// Lets the runtime call the kernels of kernels.br on its views.
#pragma once

#include "api/kernel.h"
#include "api/stream_handle.h"
#include "kernels.h"

namespace brook::runtime {

inline stream streamOf(const View& view) { return detail::StreamHandle::streamOf(view); }

} // namespace brook::runtime
