// Turns a checked call into launches.
#pragma once

#include "call.h"

namespace brook::runtime {

void runMap(Call& call);
void runReduction(Call& call);

} // namespace brook::runtime
