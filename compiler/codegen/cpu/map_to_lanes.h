// Maps a kernel onto vector lanes, of any count. With one lane, it is the reference back end.
// Each schedule in module/plan.h says what its items are. In a reduction, the partial values of one
// chunk lie one after another.
#pragma once

#include "codegen/cpu/schedules.h"

namespace brook::cpu {

/// For vector code: simplified, and with all the schedule's choices.
codegen::Entry mapToLanes(const ir::Kernel& kernel, const Schedules& schedules,
                          const module::CpuVariant& variant);

/// For scalar code, as plainly as can be. The kernel need not be simplified.
codegen::Entry mapToOneLane(const ir::Kernel& kernel, const Schedules& schedules,
                            const module::CpuVariant& variant);

} // namespace brook::cpu
