// The originals let an input or a gather take a stream with another number of components. Here the
// kernel gets a copy with the components that it declares.
#pragma once

#include "api/stream_call.h"

namespace brook::runtime {

/// Whether the parameter takes this stream, which is not of its type, for differing only in
/// components.
bool takesOtherComponents(const ir::Parameter& parameter, const TypeId& given);

/// Substitutes the copies. Throws Failure if the kernel reads a component that a stream lacks.
void convertOtherComponents(StreamCall& call);

} // namespace brook::runtime
