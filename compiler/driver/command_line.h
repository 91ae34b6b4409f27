#pragma once

#include "frontend/frontend.h"

namespace brook::driver {

enum class Mode : uint8_t { Translate, Module, Build, Run, Emit, Explain, Help, Version };

struct CommandLine {
    Mode mode = Mode::Translate;
    std::string form;     ///< What --emit asks for.
    std::string instance; ///< What --instance asks for: "add<float>".
    std::string output;
    std::vector<std::string> inputs;
    frontend::Options frontend;
    std::vector<std::string> printAfter; ///< Names of passes.
    bool fastMath = false;
    bool isForDebugger = false;
    bool writesDependencies = false;
    std::string dependencyFile; ///< If it is not beside the outputs.
    std::vector<std::string> linkOptions;
    std::vector<std::string> programArguments;
};

extern const std::string_view usage;

/// Throws std::runtime_error, which says what is wrong. The first argument is the program's name.
CommandLine parseCommandLine(std::vector<std::string> arguments);

} // namespace brook::driver
