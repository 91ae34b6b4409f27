// Carries out a plan: brings each site what its slab needs, runs the slabs, and notes where their
// outputs are.
#pragma once

#include "slabs/plan.h"

namespace brook::runtime::slabs {

/// Gives each temporary a block. Those that do not live at the same time share one.
std::vector<Lease> leaseTemporaries(Job& job, Store& store);

/// Returns when this process has done its part. Throws Interrupted if some slabs may have run.
void dispatch(const Job& job, const Plan& plan, Sites& sites, Store& store, Device& device);

} // namespace brook::runtime::slabs
