#include "support/text.h"

namespace brook {

std::string counted(size_t count, std::string_view noun) {
    return concat(count, ' ', noun, count == 1 ? "" : "s");
}

std::string stringLiteral(std::string_view bytes) {
    std::string text = "\"";
    char previous = 0;
    for (const char letter : bytes) {
        const auto code = static_cast<unsigned char>(letter);
        const bool mayFormTrigraph = letter == '?' && previous == '?';
        if (letter == '"' || letter == '\\' || mayFormTrigraph)
            append(text, '\\', letter);
        else if (letter == '\n')
            text += "\\n";
        else if (letter == '\t')
            text += "\\t";
        else if (code < ' ' || code > '~')
            append(text, '\\', code / 64, code / 8 % 8, code % 8);
        else
            text += letter;
        previous = letter;
    }
    return text + '"';
}

std::string identifierFor(std::string_view name) {
    std::string text;
    for (const char letter : name) {
        const bool plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                           (letter >= '0' && letter <= '9') || letter == '_';
        if (plain)
            text += letter;
        else
            append(text, "_x", static_cast<unsigned>(static_cast<unsigned char>(letter)));
    }
    return text;
}

} // namespace brook
