#include "module/base64.h"

#include <array>
#include <cstdint>

namespace brook::module {
namespace {

constexpr std::string_view alphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr std::array<uint8_t, 256> valueOfLetter = [] {
    std::array<uint8_t, 256> values{};
    for (size_t value = 0; value < alphabet.size(); ++value)
        values[static_cast<uint8_t>(alphabet[value])] = static_cast<uint8_t>(value);
    return values;
}();

} // namespace

std::string toBase64(std::string_view bytes) {
    std::string text;
    uint32_t bits = 0;
    int bitCount = 0;
    for (const char byte : bytes) {
        bits = bits << 8 | static_cast<uint8_t>(byte);
        for (bitCount += 8; bitCount >= 6; bitCount -= 6)
            text += alphabet[bits >> (bitCount - 6) & 63];
    }
    if (bitCount > 0) text += alphabet[bits << (6 - bitCount) & 63];
    return text;
}

std::string fromBase64(std::string_view text) {
    std::string bytes(text.size() * 3 / 4, '\0');
    char* next = bytes.data();
    uint32_t bits = 0;
    int bitCount = 0;
    for (const char letter : text) {
        bits = bits << 6 | valueOfLetter[static_cast<uint8_t>(letter)];
        bitCount += 6;
        if (bitCount < 8) continue;
        bitCount -= 8;
        *next++ = static_cast<char>(bits >> bitCount);
    }
    return bytes;
}

} // namespace brook::module
