#pragma once

#include "frontend/frontend.h"

#include <llvm/Support/raw_ostream.h>

/// Nothing if it is refused. An InternalError is a finding, and ends the process.
inline std::optional<brook::frontend::Program> compileBytes(const uint8_t* data, size_t size) try {
    const std::string text(data, data + size);
    // A fuzzer must not read the machine's files.
    if (text.find("include") != std::string::npos || text.find("import") != std::string::npos ||
        text.find("embed") != std::string::npos)
        return std::nullopt;
    llvm::raw_null_ostream messages;
    return brook::frontend::compile("fuzz.br", text, {}, messages);
} catch (const std::runtime_error&) {
    return std::nullopt;
}
