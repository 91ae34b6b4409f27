#include "frontend/scan/function_text.h"

#include "frontend/scan/builtin_names.h"
#include "frontend/scan/limits.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace brook::frontend {
namespace {

bool staysWithinLimits(Tokens tokens) {
    int depth = 0;
    size_t sinceStatement = 0;
    for (const Token& token : tokens) {
        depth += token.opens() ? 1 : token.closes() ? -1 : 0;
        const bool isListed = token.is(",") && depth > 1;
        sinceStatement = token.isOneOf({";", "{", "}"}) || isListed ? 0 : sinceStatement + 1;
        if (depth > limits::nesting || sinceStatement > limits::tokensInExpression) return false;
    }
    const auto elses = static_cast<size_t>(std::ranges::count(tokens, "else", &Token::text));
    return depth == 0 && elses <= limits::elsesInKernel;
}

/// Reads what stands before the name.
void readHead(Tokens head, FunctionText& function) {
    while (tokenAt(head, 0).is("template") && tokenAt(head, 1).is("<")) {
        const size_t end = skipAngles(head, 1);
        function.templates.push_back(between(head, 2, std::max<size_t>(end - 1, 2)));
        head = head.subspan(end);
    }
    const std::string& spelled = function.nameToken->text;
    if (const size_t separator = spelled.rfind("::"); separator != std::string::npos)
        function.qualifier = spelled.substr(0, separator);
    for (size_t index = 0; spelled.starts_with("::") && index + 1 < head.size(); ++index) {
        if (!head[index + 1].is("<") || skipAngles(head, index + 1) != head.size()) continue;
        function.qualifier = head[index].text + function.qualifier;
        function.isOfTemplateStruct = true;
        head = head.first(index);
    }
    function.result = head;
    for (const Token& token : head) {
        function.isStatic |= token.is("static");
        function.isExplicit |= token.is("explicit");
        function.isFriend |= token.is("friend");
    }
}

/// Gives the index of the parenthesis that opens the parameters.
size_t readName(Tokens tokens, size_t name, FunctionText& function) {
    function.name = unqualified(tokens[name].text);
    size_t open = name + 1;
    if (!function.isOperator()) return open;
    for (++open; open < tokens.size() && !tokens[open].is("(");) ++open;
    const Tokens symbol = between(tokens, name + 1, std::min(open, tokens.size()));
    if (tokenAt(symbol, 0).isWord()) {
        function.name = conversionName;
        function.result = symbol;
        return open;
    }
    for (const Token& token : symbol) function.name += token.text;
    return open;
}

/// Reads what stands after the parameters.
void readTail(Tokens tail, FunctionText& function) {
    function.isConst = tokenAt(tail, 0).is("const");
    if (!tail.empty() && tail.back().is(";")) tail = tail.first(tail.size() - 1);
    function.isDefaulted = tokenAt(tail, tail.size() - 1).is("default");
    function.isDeleted = tokenAt(tail, tail.size() - 1).is("delete");
    std::optional<size_t> arrow;
    std::optional<size_t> colon;
    size_t end = 0;
    for (; end < tail.size(); end = (tail[end].opens() ? closerOf(tail, end) : end) + 1) {
        if (tail[end].is("->") && !colon) arrow = end;
        if (tail[end].is(":")) colon = end;
        if (tail[end].is("{") && closerOf(tail, end) + 1 == tail.size()) break;
    }
    end = std::min(end, tail.size());
    function.body = tail.subspan(end);
    if (colon)
        function.initializers = between(tail, *colon + 1, end);
    else if (arrow)
        function.result = between(tail, *arrow + 1, end);
}

} // namespace

bool FunctionText::mayTakeValues(size_t count) const {
    const std::vector<Tokens> all = splitAtCommas(parameters);
    if (count > all.size()) return std::ranges::count(parameters, "...", &Token::text) > 0;
    if (count < all.size() && std::ranges::count(all[count], "=", &Token::text) == 0) return false;
    const auto takesOthers = [](const Token& token) {
        return token.is("*") || (token.text.starts_with("std::") && !token.text.ends_with("_t"));
    };
    return std::ranges::none_of(std::span(all).first(count), [&](Tokens parameter) {
        return std::ranges::any_of(parameter, takesOthers);
    });
}

bool FunctionText::mayTakeEnums(const std::vector<std::string>& names) const {
    const std::vector<Tokens> all = splitAtCommas(parameters);
    if (all.size() != names.size() || !mayTakeValues(names.size())) return false;
    bool takesOne = false;
    for (size_t index = 0; index < all.size(); ++index) {
        const auto has = [&](const char* text) {
            return std::ranges::count(all[index], text, &Token::text) > 0;
        };
        const auto word = std::ranges::find_if(all[index], [](const Token& each) {
            return each.isWord() && !each.isOneOf({"const", "enum"});
        });
        if (word == all[index].end()) return false;
        const bool isOpen = word->is("auto") || std::ranges::any_of(templates, [&](Tokens list) {
                                return std::ranges::count(list, word->text, &Token::text) > 0;
                            });
        if (!has("<") && (isOpen || unqualified(word->text) == names[index]))
            takesOne |= !names[index].empty();
        else if (has("&") && !has("const") && !builtinTypes().contains(word->text))
            return false; // Such as a stream to print on.
    }
    return takesOne;
}

FunctionText readFunction(Tokens tokens, size_t name) {
    FunctionText function{.all = tokens, .nameToken = &tokens[name]};
    readHead(tokens.first(name), function);
    const size_t open = readName(tokens, name, function);
    const size_t closer = closerOf(tokens, open);
    function.isWithinLimits = closer < tokens.size() && staysWithinLimits(tokens);
    if (closer >= tokens.size()) return function;
    function.parameters = between(tokens, open + 1, closer);
    readTail(tokens.subspan(closer + 1), function);
    return function;
}

std::vector<Tokens> splitAtCommas(Tokens tokens) {
    std::vector<Tokens> parts;
    size_t begin = 0;
    for (size_t index = 0; index < tokens.size();) {
        const Token& token = tokens[index];
        if (token.is(",")) parts.push_back(between(tokens, std::exchange(begin, index + 1), index));
        index = token.is("<") ? skipAngles(tokens, index)
                              : (token.opens() ? closerOf(tokens, index) : index) + 1;
    }
    if (begin < tokens.size()) parts.push_back(tokens.subspan(begin));
    return parts;
}

} // namespace brook::frontend
