// printf's formats.
#pragma once

#include <string>
#include <vector>

namespace brook::frontend {

struct FormatPart {
    /// Plain text, or a conversion from its % on, without its length modifier.
    std::string text;
    char conversion = 0; ///< Its last letter; zero for plain text.
    int narrowBytes = 0; ///< To which `h` or `hh` cuts an integer.
};

/// Throws std::invalid_argument, saying what kernels cannot print.
std::vector<FormatPart> splitFormat(std::string_view format);

} // namespace brook::frontend
