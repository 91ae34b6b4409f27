#include "host/cpp_survey.h"

namespace brook::host {
namespace {

using frontend::Token;
using frontend::Tokens;

/// The index past the `>` that ends the parameters of the `template` at `index`.
size_t endOfTemplateHead(Tokens tokens, size_t index) {
    return tokenAt(tokens, index + 1).is("<") ? skipAngles(tokens, index + 1) : index + 1;
}

/// The index past `requires (parameters) { ... }`, or else past the keyword at `index`.
size_t endOfRequirements(Tokens tokens, size_t index) {
    const size_t body =
        tokenAt(tokens, index + 1).is("(") ? closerOf(tokens, index + 1) + 1 : index + 1;
    const bool isExpression = tokenAt(tokens, index - 1).isOneOf({"requires", "&&", "||"});
    return isExpression && tokenAt(tokens, body).is("{") ? closerOf(tokens, body) + 1 : index + 1;
}

} // namespace

bool isSpecifier(const Token& token) {
    return token.isOneOf({"static", "extern", "const", "constexpr", "constinit", "inline",
                          "mutable", "out", "register", "thread_local", "__thread", "typedef",
                          "volatile"});
}

bool isName(const Token& token) {
    static const std::set<std::string_view> keywords{
        "alignas", "alignof",   "and",       "and_eq",    "bitand",   "bitor",    "case",
        "class",   "co_await",  "co_return", "co_yield",  "compl",    "concept",  "consteval",
        "delete",  "do",        "else",      "enum",      "explicit", "friend",   "__extension__",
        "goto",    "namespace", "new",       "noexcept",  "not",      "not_eq",   "operator",
        "or",      "or_eq",     "private",   "protected", "public",   "requires", "return",
        "sizeof",  "struct",    "template",  "throw",     "typename", "union",    "using",
        "virtual", "void",      "xor",       "xor_eq"};
    return token.isWord() && !isSpecifier(token) && !keywords.contains(token.text);
}

size_t endOfTemplateArguments(Tokens tokens, size_t open) {
    if (!tokenAt(tokens, open).is("<") || !tokenAt(tokens, open - 1).isWord()) return open;
    int depth = 0;
    for (size_t index = open; index < tokens.size(); ++index) {
        const Token& token = tokens[index];
        if (token.closes() || token.isOneOf({";", "="})) break;
        if (token.opens()) index = closerOf(tokens, index);
        if (token.is("<") && tokens[index - 1].isWord()) ++depth;
        depth -= token.is(">") ? 1 : token.is(">>") ? 2 : 0;
        if (depth <= 0) return index + 1;
    }
    return open;
}

CppSurvey::CppSurvey(Tokens tokens) : isInTemplateDeclaration_(tokens.size()) {
    for (size_t index = 0, markedUpTo = 0; index < tokens.size(); ++index) {
        const Token& before = tokenAt(tokens, index - 1);
        const Token& token = tokens[index];
        const Token& after = tokenAt(tokens, index + 1);
        if (index >= markedUpTo && token.isOneOf({"template", "friend"}) &&
            !before.isOneOf({".", "->", "::"}))
            markedUpTo = markTemplateDeclaration(tokens, index);
        if (isName(token) &&
            (isName(after) || (before.is("}") && after.is(";")) ||
             before.isOneOf({"class", "const", "enum", "struct", "typename", "union", "using"})))
            types_.insert(token.text);
    }
}

size_t CppSurvey::markTemplateDeclaration(Tokens tokens, size_t begin) {
    bool isVariable = tokens[begin].is("template");
    size_t index = begin;
    while (index < tokens.size() && !tokens[index].closes() &&
           !tokens[index].isOneOf({";", "{", "="})) {
        const Token& token = tokens[index];
        isVariable &= !token.isOneOf({"(", "class", "struct", "union", "using"});
        if (token.opens()) {
            index = closerOf(tokens, index) + 1;
            continue;
        }
        const size_t end = token.is("template")   ? endOfTemplateHead(tokens, index)
                           : token.is("requires") ? endOfRequirements(tokens, index)
                                                  : index + 1;
        for (; index < std::min(end, tokens.size()); ++index)
            isInTemplateDeclaration_[index] = true;
    }
    if (isVariable && isName(tokenAt(tokens, index - 1)))
        variableTemplates_.insert(tokens[index - 1].text);
    return index;
}

} // namespace brook::host
