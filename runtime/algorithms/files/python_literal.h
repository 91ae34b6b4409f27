// The part of Python's literals in which NumPy writes a header.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace brook::algorithms {

struct PythonLiteral {
    enum class Kind { Boolean, Number, String, Tuple, List, Dictionary };

    Kind kind = Kind::Tuple;
    int64_t number = 0; ///< It is never negative, and stops at the highest int64_t.
    std::string text;
    std::vector<PythonLiteral> items; ///< A dictionary has each key before its value.

    /// Null unless this is a dictionary with that key.
    const PythonLiteral* find(std::string_view key) const;
};

/// Nothing unless the text is one literal, with only white space around it.
std::optional<PythonLiteral> parsePythonLiteral(std::string_view text);

} // namespace brook::algorithms
