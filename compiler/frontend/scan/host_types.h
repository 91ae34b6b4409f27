// Host code is never parsed, so the types that it gives to generic kernels are found in its tokens.
#pragma once

#include "frontend/scan/kernel_text.h"

#include <functional>
#include <set>

namespace brook::frontend {

/// The unqualified names of this file's generic kernels that host code mentions.
std::set<std::string> genericsNamedIn(std::span<const Tokens> host,
                                      std::span<const KernelText> kernels);

/// The element types of the streams that host code declares, the types that it gives to these
/// generic kernels, and the built-in types that it gives to any other template. `typeNamedBy` gives
/// the full name of a type that the file declares, or nothing.
std::vector<Tokens> findHostTypes(std::span<const Tokens> host,
                                  const std::set<std::string>& generics,
                                  const std::function<std::string(const Token&)>& typeNamedBy);

} // namespace brook::frontend
