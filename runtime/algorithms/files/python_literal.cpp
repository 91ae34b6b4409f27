#include "python_literal.h"

#include <algorithm>
#include <charconv>

namespace brook::algorithms {
namespace {

using Kind = PythonLiteral::Kind;

class LiteralParser {
public:
    explicit LiteralParser(std::string_view text) : rest_(text) {}

    bool isAtEnd() { return skip("") && rest_.empty(); }

    bool read(PythonLiteral& value, int depth) {
        constexpr int deepest = 100;
        if (depth > deepest) return false;
        if (skip("(")) return readItems(value, Kind::Tuple, ")", depth);
        if (skip("[")) return readItems(value, Kind::List, "]", depth);
        if (skip("{")) return readItems(value, Kind::Dictionary, "}", depth);
        if (const bool isTrue = skip("True"); isTrue || skip("False")) {
            value.kind = Kind::Boolean;
            value.number = isTrue;
            return true;
        }
        skip("u"); // Python 2 marks its Unicode strings.
        if (skip("'")) return readString(value, '\'');
        if (skip("\"")) return readString(value, '"');
        return readNumber(value);
    }

private:
    bool skip(std::string_view word) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
        if (!rest_.starts_with(word)) return false;
        rest_.remove_prefix(word.size());
        return true;
    }

    bool readItems(PythonLiteral& value, Kind kind, std::string_view closer, int depth) {
        value.kind = kind;
        const auto readItem = [&] { return read(value.items.emplace_back(), depth + 1); };
        while (!skip(closer)) {
            if (!readItem() || (kind == Kind::Dictionary && !(skip(":") && readItem())))
                return false;
            if (!skip(",")) return skip(closer);
        }
        return true;
    }

    /// Escapes stay as they are, since a name that needs one is no name of a struct's member.
    bool readString(PythonLiteral& value, char quote) {
        size_t end = 0;
        while (end < rest_.size() && rest_[end] != quote) end += rest_[end] == '\\' ? 2 : 1;
        if (end >= rest_.size()) return false;
        value.kind = Kind::String;
        value.text = rest_.substr(0, end);
        rest_.remove_prefix(end + 1);
        return true;
    }

    bool readNumber(PythonLiteral& value) {
        value.kind = Kind::Number;
        value.number = INT64_MAX; // from_chars leaves it so if the number is larger.
        const char* end = std::from_chars(rest_.begin(), rest_.end(), value.number).ptr;
        if (end == rest_.begin() || rest_.starts_with('-')) return false;
        rest_.remove_prefix(end - rest_.begin());
        skip("L"); // Python 2 marks its long integers.
        return true;
    }

    std::string_view rest_;
};

} // namespace

const PythonLiteral* PythonLiteral::find(std::string_view key) const {
    for (size_t index = 0; kind == Kind::Dictionary && index < items.size(); index += 2)
        if (items[index].text == key) return &items[index + 1];
    return nullptr;
}

std::optional<PythonLiteral> parsePythonLiteral(std::string_view text) {
    LiteralParser parser(text);
    PythonLiteral value;
    if (!parser.read(value, 0) || !parser.isAtEnd()) return std::nullopt;
    return value;
}

} // namespace brook::algorithms
