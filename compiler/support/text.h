// Building text without the locale, which a user's program may have changed.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace brook {

inline void appendPiece(std::string& text, std::string_view piece) { text += piece; }
inline void appendPiece(std::string& text, char piece) { text += piece; }
template <std::integral Integer> void appendPiece(std::string& text, Integer piece) {
    text += std::to_string(piece);
}

template <typename... Pieces> void append(std::string& text, const Pieces&... pieces) {
    (appendPiece(text, pieces), ...);
}

template <typename... Pieces> std::string concat(const Pieces&... pieces) {
    std::string text;
    append(text, pieces...);
    return text;
}

template <typename Range, typename Spell>
std::string join(const Range& range, std::string_view separator, Spell spell) {
    std::string text;
    bool first = true;
    for (const auto& item : range) {
        if (!first) text += separator;
        appendPiece(text, spell(item));
        first = false;
    }
    return text;
}

template <typename Range> std::string join(const Range& range, std::string_view separator) {
    return join(range, separator, [](const auto& item) { return item; });
}

/// "1 argument", "2 arguments".
std::string counted(size_t count, std::string_view noun);

/// A C string literal that holds exactly these bytes.
std::string stringLiteral(std::string_view bytes);

/// The name in the letters that every C dialect allows in an identifier.
std::string identifierFor(std::string_view name);

} // namespace brook
