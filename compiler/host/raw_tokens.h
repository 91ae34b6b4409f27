// A file's tokens as they are written: no macro is expanded, and both arms of an #if are there.
#pragma once

#include "frontend/scan/token.h"

namespace brook::host {

struct RawTokens {
    std::vector<frontend::Token> code;
    std::vector<std::vector<frontend::Token>> directives; ///< Each starts with its '#'.
};

RawTokens lexRaw(const std::string& text);

} // namespace brook::host
