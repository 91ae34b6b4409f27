// The numeric macros of the C library's headers. brcc reads no system header, so it carries the
// values that they had when it was built.
#pragma once

#include <map>
#include <string>

namespace brook::frontend {

/// Directives for the headers that every generated file includes before the user's code.
std::string macrosOfEveryFile();

/// The further directives that stand for each header, by its name.
std::map<std::string, std::string> macrosByHeader();

} // namespace brook::frontend
