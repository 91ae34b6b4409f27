#include "frontend/token.h"

#include "frontend/builtin_names.h"

#include <algorithm>

namespace brook::frontend {

bool Token::isOneOf(std::initializer_list<std::string_view> spellings) const {
    return std::ranges::find(spellings, text) != spellings.end();
}

const Token& tokenAt(Tokens tokens, size_t index) {
    static const Token end;
    return index < tokens.size() ? tokens[index] : end;
}

size_t closerOf(Tokens tokens, size_t open) {
    int depth = 0;
    for (size_t index = open; index < tokens.size(); ++index) {
        if (tokens[index].opens()) ++depth;
        if (tokens[index].closes() && --depth == 0) return index;
    }
    return tokens.size();
}

std::string readTypeWords(Tokens tokens, size_t& index) {
    const auto isIntegerWord = [&] {
        return tokenAt(tokens, index)
            .isOneOf({"signed", "unsigned", "char", "short", "int", "long"});
    };
    if (!isIntegerWord()) return tokens[index++].text;
    bool isUnsigned = false;
    std::string base;
    for (; isIntegerWord(); ++index) {
        const Token& word = tokens[index];
        isUnsigned |= word.is("unsigned");
        if (!word.isOneOf({"signed", "unsigned"}) && (base.empty() || !word.is("int")))
            base = word.text;
    }
    const std::string& next = tokenAt(tokens, index).text;
    const auto vector = builtinTypes().find(next);
    if (base.empty() && vector != builtinTypes().end() && vector->second.lanes > 1 &&
        ir::isSigned(vector->second.scalar))
        base = tokens[index++].text;
    return (isUnsigned ? "u" : "") + (base.empty() ? "int" : base);
}

} // namespace brook::frontend
