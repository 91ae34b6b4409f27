#pragma once

#include <string>
#include <vector>

namespace brook::brinfo {

/// A sentence for each expression that the thread's device computes otherwise than IEEE 754 says.
/// Throws RuntimeError, if throwOnError is set.
std::vector<std::string> arithmeticDifferences();

} // namespace brook::brinfo
