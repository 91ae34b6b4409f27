// brcc lacks the host compiler's headers, options and predefined macros, so it may take another arm
// of an #if. Where that would change a kernel, the host's arm gets an #error.
#pragma once

#include "frontend/frontend.h"
#include "host/edits.h"
#include "host/raw_tokens.h"

namespace brook::host {

void guardConditionals(const frontend::SourceFile& file, const RawTokens& tokens,
                       const frontend::KernelTextMap& kernelText, Edits& edits);

} // namespace brook::host
