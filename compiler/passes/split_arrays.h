// Makes a variable of each element of a private array whose subscripts are all constants. Later
// passes then follow its values, and see for one that an output's old value is never used.
#pragma once

#include "ir/ir.h"

namespace brook::passes {

bool canSplitArrays(const ir::Function& function);
ir::Function splitArrays(const ir::Function& function);

} // namespace brook::passes
