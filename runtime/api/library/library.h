// Lets the runtime call the kernels of kernels.br on its views. Their failures are thrown.
#pragma once

#include "api/stream_handle.h"
#include "kernels.h"

namespace brook::runtime {

inline stream streamOf(const View& view) { return detail::StreamHandle::streamOf(view); }

} // namespace brook::runtime
