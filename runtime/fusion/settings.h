// What BRT_FUSION asks for.
#pragma once

#include <string>

namespace brook::runtime::fusion {

struct Settings {
    bool isOn = true;
    bool isForced = false; ///< However small a call is, and however long compiling takes.
    bool explains = false;

    /// Throws Failure.
    static Settings parse(std::string_view text);
};

/// The environment's. Throws Failure.
Settings& settings();

/// Prints a line of explanation, unless it has been printed before.
void explain(const std::string& line);

} // namespace brook::runtime::fusion
