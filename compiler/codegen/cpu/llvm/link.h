// Links LLVM's objects into one piece of machine code, with lld.
#pragma once

#include "module/module.h"

#include <filesystem>
#include <span>

namespace brook::cpu {

struct LinkedFunction {
    std::string name;
    uint32_t offset = 0;
    uint32_t size = 0;
    /// DWARF's call frame instructions, by which a debugger or a profiler finds its caller.
    std::string unwinding{};
};

struct LinkedCode {
    module::MachineCode code;
    std::vector<LinkedFunction> functions; ///< In order of offset.
};

/// lld works on files, which go into the `scratch` folder. It also resets LLVM's global options, so
/// no other thread may be using LLVM.
LinkedCode link(std::span<const std::string> objects, const std::filesystem::path& scratch);

} // namespace brook::cpu
