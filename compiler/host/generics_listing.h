// What `brcc --emit=generics` prints. docs/modules.md gives the form.
#pragma once

#include "frontend/frontend.h"

namespace brook::host {

std::string listingOfGenerics(const frontend::Program& program);

} // namespace brook::host
