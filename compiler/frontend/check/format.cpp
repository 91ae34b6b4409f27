#include "frontend/check/format.h"

#include "support/text.h"

#include <algorithm>
#include <stdexcept>

namespace brook::frontend {
namespace {

/// Takes up to `most` of these letters from the front.
std::string_view take(std::string_view& text, std::string_view letters, size_t most) {
    const std::string_view taken = text.substr(0, std::min(text.find_first_not_of(letters), most));
    text.remove_prefix(taken.size());
    return taken;
}

FormatPart takeConversion(std::string_view& format) {
    constexpr std::string_view digits = "0123456789";
    constexpr size_t mostDigits = 3;
    const std::string_view start = format;
    std::string text(take(format, "%", 1));
    text += take(format, "-+ #0", 5);
    text += take(format, digits, mostDigits);
    if (!take(format, ".", 1).empty()) append(text, '.', take(format, digits, mostDigits));
    const std::string_view length = take(format, "hlzjtL", 2);
    const int narrowBytes = length == "h" ? 2 : length == "hh" ? 1 : 0;
    const std::string_view letter = take(format, "diuoxXcfFeEgGaAs%", 1);
    if (letter.empty())
        throw std::invalid_argument(
            concat("a kernel cannot print ",
                   stringLiteral(start.substr(0, start.size() - format.size() + 1))));
    return letter == "%" ? FormatPart{"%"}
                         : FormatPart{concat(text, letter), letter[0], narrowBytes};
}

} // namespace

std::vector<FormatPart> splitFormat(std::string_view format) {
    format = format.substr(0, format.find('\0'));
    std::vector<FormatPart> parts;
    while (!format.empty()) {
        const std::string_view plain = format.substr(0, format.find('%'));
        format.remove_prefix(plain.size());
        parts.push_back(plain.empty() ? takeConversion(format) : FormatPart{std::string(plain)});
    }
    return parts;
}

} // namespace brook::frontend
