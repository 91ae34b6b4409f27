#pragma once

#include "host/edits.h"

namespace brook::host {

/// Turns declarations such as `float a<h, w>` and `float (*p)<>` into C++, leaving templates alone.
void rewriteStreamDeclarations(frontend::Tokens tokens, Edits& edits);

} // namespace brook::host
