// The originals let an input or a gather take a stream with another number of lanes. Here the
// kernel gets a copy with the lanes that it declares.
#pragma once

#include "call.h"

namespace brook::runtime {

/// Whether the parameter takes this stream, which is not of its type, for differing only in lanes.
bool takesOtherLanes(const ir::Parameter& parameter, const Storage& given);

/// Substitutes the copies. Throws Failure if the kernel reads a lane that a stream lacks.
void convertOtherLanes(Call& call);

} // namespace brook::runtime
