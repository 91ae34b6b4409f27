// The write mask and the queries that a thread has bound, for all of its later calls.
#pragma once

#include "api/write_filter.h"

namespace brook::runtime {

WriteFilter& writeFilterOfThread();
/// That filter, or null if it would do nothing.
WriteFilter* activeWriteFilter();

} // namespace brook::runtime
