// foo.brm, which a program loads at run time.
#pragma once

#include "frontend/frontend.h"

#include <filesystem>

namespace brook::host {

/// Its bytes. It leaves out the host code, and the `static` kernels, which only that could call.
/// `scratch` is an empty folder. With `onlyGeneric`, it has only the instances of that kernel.
std::string moduleFileOf(const frontend::Program& program, const std::filesystem::path& scratch,
                         std::string_view onlyGeneric = {});

} // namespace brook::host
