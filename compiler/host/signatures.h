// What a module says of its kernels' parameters, and of its generic kernels.
#pragma once

#include "frontend/scan/generic.h"
#include "module/module.h"

namespace brook::host {

module::Signature signatureOf(const ir::Kernel& kernel);
module::Generic recordOf(const frontend::Generic& generic);

} // namespace brook::host
