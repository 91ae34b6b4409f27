#include "frontend/scan/local_constants.h"

#include "frontend/scan/builtin_names.h"

#include <optional>

namespace brook::frontend {
namespace {

struct LocalConstant {
    size_t name = 0;
    Tokens type{}; ///< Empty unless it is built in.
    size_t valueEnd = 0;
};

/// Nothing unless the word at `name` is declared there as a constant, with `=` or braces.
std::optional<LocalConstant> constantAt(Tokens code, size_t name) {
    const Token& next = tokenAt(code, name + 1);
    if (!next.isOneOf({"=", "{"})) return std::nullopt;
    size_t index = name;
    while (index > 0 && !code[index - 1].isOneOf({";", "{", "}"})) --index;
    LocalConstant found{name};
    bool isConst = false;
    while (index < name && code[index].isWord()) {
        isConst |= code[index].isOneOf({"const", "constexpr"});
        const size_t first = index;
        if (builtinTypes().contains(readTypeWords(code, index)))
            found.type = between(code, first, index);
    }
    if (!isConst || (index != name && !code[name - 1].is(","))) return std::nullopt;
    size_t& end = found.valueEnd = name + 2;
    while (end < code.size() && !code[end].isOneOf({",", ";"}) && !code[end].closes())
        end = (code[end].opens() ? closerOf(code, end) : end) + 1;
    return end < code.size() && end > name + 2 ? std::optional(found) : std::nullopt;
}

/// The nearest declaration of the word at `use` in the blocks around it.
std::optional<LocalConstant> constantNamedAt(Tokens code, size_t use) {
    int closedBlocks = 0;
    for (size_t index = use; code[use].isWord() && index-- > 0;) {
        if (code[index].is("}")) ++closedBlocks;
        if (code[index].is("{") && closedBlocks > 0) --closedBlocks;
        if (closedBlocks > 0 || !code[index].is(code[use].text)) continue;
        if (const auto found = constantAt(code, index); found && found->valueEnd < use)
            return found;
    }
    return std::nullopt;
}

void expand(Tokens code, size_t begin, size_t end,
            const std::function<bool(const Token&)>& isOfFile, Expansion& result) {
    constexpr size_t mostTokens = 200; // Each constant may double the length.
    const auto add = [&](Tokens part) {
        result.tokens.insert(result.tokens.end(), part.begin(), part.end());
        result.parts.push_back(part);
    };
    for (size_t index = begin; index < end; ++index) {
        const auto local =
            result.tokens.size() < mostTokens ? constantNamedAt(code, index) : std::nullopt;
        if (!local || isOfFile(code[local->name])) {
            add(code.subspan(index, 1));
            continue;
        }
        const auto bracket = [&](const char* text) {
            result.tokens.push_back({Token::Kind::Punctuator, text, code[index].location});
        };
        if (!local->type.empty()) {
            bracket("(");
            add(local->type);
            bracket(")");
        }
        bracket("(");
        expand(code, local->name + 2, local->valueEnd, isOfFile, result);
        bracket(")");
    }
}

} // namespace

Expansion withLocalConstants(Tokens code, size_t begin, size_t end,
                             const std::function<bool(const Token&)>& isOfFile) {
    Expansion result;
    expand(code, begin, end, isOfFile, result);
    return result;
}

} // namespace brook::frontend
