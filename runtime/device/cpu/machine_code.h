// Makes the machine code of a module file ready to run.
#pragma once

#include "module/module.h"

namespace brook::runtime {

/// Where it lies from now on, for the life of the process. Throws std::runtime_error if this system
/// cannot run it.
const char* placeMachineCode(const module::MachineCode& code);

} // namespace brook::runtime
