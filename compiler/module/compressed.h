// Text that stays compressed until it is needed. Most programs never read their PTX.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace brook::module {

struct Compressed {
    uint64_t textBytes = 0;
    std::string bytes; ///< In zlib's format.

    static Compressed of(std::string_view text);
    /// Throws std::runtime_error if the bytes are not what `of` made.
    std::string text() const;
};

} // namespace brook::module
