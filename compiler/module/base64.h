// Generated C++ holds its module in base64, which is half the size of a literal with escapes.
#pragma once

#include <string>
#include <string_view>

namespace brook::module {

/// RFC 4648's alphabet, with no padding.
std::string toBase64(std::string_view bytes);
/// Any other letter gives wrong bytes, which the module's checksum then finds.
std::string fromBase64(std::string_view text);

} // namespace brook::module
