// The parts of brook._brook. brook/_brook.pyi lists what they define.
#pragma once

#include "bridge.h"

namespace brook::python {

void bindModules(nb::module_& module);
void bindStreams(nb::module_& module);
void bindAlgorithms(nb::module_& module);

} // namespace brook::python
