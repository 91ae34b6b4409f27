// What libbrook exports for brrun alone.
#pragma once

#include <brook/core/api.h>

namespace brook::detail {

/// Does a rank's work in a child, so that it can say how that has ended, and gives the status to
/// exit with. `command` ends in a null pointer. Outside a job, it only runs that command.
BROOK_API int superviseRank(char** command);

} // namespace brook::detail
