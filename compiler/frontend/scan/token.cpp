#include "frontend/scan/token.h"

#include "frontend/scan/builtin_names.h"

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

size_t skipAngles(Tokens tokens, size_t open) {
    int depth = 0;
    for (size_t index = open; index < tokens.size() && !tokens[index].isOneOf({";", "{"});
         ++index) {
        const Token& token = tokens[index];
        if (token.opens()) index = closerOf(tokens, index);
        depth += token.is("<") ? 1 : token.is(">") ? -1 : token.is(">>") ? -2 : 0;
        if (depth <= 0) return index + 1;
    }
    return open + 1;
}

void closeInnerList(std::vector<Token>& arguments, const Token& closer) {
    if (closer.is(">>")) arguments.push_back({Token::Kind::Punctuator, ">", closer.location});
}

void joinQualifiedNames(std::vector<Token>& tokens) {
    const auto mayQualify = [](const Token& token) {
        return token.isWord() && !builtinTypes().contains(token.text) &&
               !token.isOneOf({"return", "case",   "else",      "do",       "const",  "constexpr",
                               "static", "extern", "inline",    "typedef",  "struct", "enum",
                               "using",  "sizeof", "namespace", "unsigned", "void",   "kernel",
                               "reduce", "out",    "vout",      "shared"});
    };
    size_t kept = 0;
    for (size_t index = 0; index < tokens.size(); ++index) {
        Token token = std::move(tokens[index]);
        if (token.is("::") && tokenAt(tokens, index + 1).isWord()) {
            token.kind = Token::Kind::Word;
            token.text += tokens[++index].text;
            if (kept > 0 && mayQualify(tokens[kept - 1])) {
                tokens[kept - 1].text += token.text;
                continue;
            }
        }
        tokens[kept++] = std::move(token);
    }
    tokens.resize(kept);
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
    if (base.empty() && vector != builtinTypes().end() && vector->second.components > 1 &&
        ir::isSigned(vector->second.scalar))
        base = tokens[index++].text;
    return (isUnsigned ? "u" : "") + (base.empty() ? "int" : base);
}

} // namespace brook::frontend
