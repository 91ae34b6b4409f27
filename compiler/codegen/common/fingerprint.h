#pragma once

namespace brook::codegen {

/// A hash of the sources that generated code and the runtime must agree on. The build computes it.
extern const char* const fingerprint;

} // namespace brook::codegen
