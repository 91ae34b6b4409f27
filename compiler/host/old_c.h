// Repairs the constructs of old C host code that a C++ compiler refuses.
#pragma once

#include "host/edits.h"
#include "host/raw_tokens.h"

namespace brook::host {

/// Turns an untyped `main`, or `void main`, into `int main`.
void giveMainItsType(frontend::Tokens code, Edits& edits);

/// BrookGPU read a number such as `0629` up to its first digit that is not octal.
void shortenBadOctals(frontend::Tokens code, Edits& edits);

/// For a file that has been through cpp. Its markers become #line, and the text of each system
/// header becomes an #include again.
void rewriteLineMarkers(const RawTokens& tokens, Edits& edits);

} // namespace brook::host
