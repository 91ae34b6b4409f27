#include "frontend/syntax/code_writer.h"

#include "frontend/scan/namespaces.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {
namespace {

bool isKeyword(const Token& token) {
    return token.isOneOf({"break",  "case",   "const",  "continue", "default", "do",     "else",
                          "enum",   "extern", "for",    "goto",     "if",      "return", "sizeof",
                          "static", "struct", "switch", "typedef",  "union",   "void",   "while"});
}

/// Kernels may use C++'s keywords as names, so a word is a keyword only where no name could stand.
/// Returns the text that Clang gets for such a keyword.
std::optional<std::string_view> keywordOfCpp(Tokens tokens, size_t index) {
    const Token& token = tokens[index];
    const Token& next = tokenAt(tokens, index + 1);
    const Token& third = tokenAt(tokens, index + 2);
    if (token.is("class") && (next.isWord() || next.is("{"))) return "struct";
    if (token.is("constexpr") && next.isWord()) return "const";
    if (token.isOneOf({"alignas", "_Alignas"}) && next.is("(")) return "alignas";
    if (token.is("shared") && next.isWord() && third.isWord()) return "volatile";
    if (token.is("auto") ||
        (token.is("typename") && (next.text.find("::") != std::string::npos || third.is("<"))))
        return token.text;
    if (token.is("using") && next.isWord() && third.is("=")) return token.text;
    if (token.is("__attribute__") || (token.is("static_cast") && next.is("<"))) return token.text;
    return std::nullopt;
}

std::string spell(Tokens tokens) {
    std::string text;
    for (const Token& token : tokens)
        append(text, token.followsSpace && !text.empty() ? " " : "", token.text);
    return text;
}

} // namespace

CodeWriter::CodeWriter(const Selection& selection, SourceLocation start) : here_(start) {
    result_.selection = &selection;
    for (const auto& [name, function] : selection.functions)
        if (function.owner && function.templates.size() > (function.isOfTemplateStruct ? 1U : 0U))
            memberTemplates_.insert(function.name);
}

void CodeWriter::add(std::initializer_list<std::string_view> spellings) {
    for (const std::string_view text : spellings)
        result_.tokens.push_back({Token::Kind::Punctuator, std::string(text), here_});
}

void CodeWriter::addName(std::string_view name) {
    result_.tokens.push_back({Token::Kind::Word, std::string(name), here_});
}

void CodeWriter::addTemplateHead(Tokens parameters) {
    add({"template"});
    for (const Tokens parameter : splitAtCommas(parameters)) {
        add({parameter.data() == parameters.data() ? "<" : ","});
        const bool isType = tokenAt(parameter, 0).isOneOf({"typename", "class"});
        if (isType) add({"typename"});
        addCode(parameter.subspan(isType ? 1 : 0));
    }
    add({">"});
}

bool CodeWriter::addConstructOfCpp(Tokens tokens, size_t& index) {
    const Token& token = tokens[index];
    const Token& next = tokenAt(tokens, index + 1);
    const Token& third = tokenAt(tokens, index + 2);
    const Token& before = tokenAt(tokens, index - 1);
    if (token.is("if") && next.is("constexpr") && third.is("(")) {
        result_.constantIfs.insert(here_);
        add({"if"});
        ++index;
    } else if (token.isOneOf({"static_assert", "_Static_assert"}) && next.is("(")) {
        addName(staticAssertCall);
    } else if (token.is("this") && function_) {
        addName(thisObject);
    } else if (token.is("operator") && function_) {
        std::string name = token.text;
        do name += tokenAt(tokens, ++index).text;
        while (index + 1 < tokens.size() && !tokens[index + 1].is("("));
        addName(name);
    } else if (token.is("template") && before.isOneOf({".", "->"}) && next.isWord()) {
        add({"template"});
        addName(tokens[++index].text);
    } else if (before.isOneOf({".", "->"}) && memberTemplates_.contains(token.text) &&
               next.is("<") && tokenAt(tokens, skipAngles(tokens, index + 1)).is("(")) {
        add({"template"});
        addName(token.text);
    } else if (token.is("using") && next.isWord() && !third.is("=")) {
        // The functions that `std` shares with kernels need no `using`.
        if (!next.text.starts_with("std::") && !third.is("std"))
            addRefused("::using", {"this kind of 'using' must stand first in the body"});
        while (index + 1 < tokens.size() && !tokens[index + 1].isOneOf({";", "}"})) ++index;
    } else {
        return false;
    }
    ++index;
    return true;
}

void CodeWriter::addCode(Tokens tokens) {
    std::set<size_t> afterTemplates; // Where the "::size" of "Vec<3>::size" would stand.
    for (size_t index = 0; index < tokens.size();) {
        const Token& token = tokens[index];
        here_ = token.location;
        if (token.is("assert") && !token.isUnderNdebug && tokenAt(tokens, index + 1).is("("))
            result_.assertions[here_] =
                spell(between(tokens, index + 2, closerOf(tokens, index + 1)));
        if (token.is("{") && token.packing) result_.packings[here_] = token.packing;
        if (token.isWord() && addConstructOfCpp(tokens, index)) continue;
        const bool followsTemplate = afterTemplates.contains(index);
        const auto keyword = keywordOfCpp(tokens, index);
        const std::string text = readTypeWords(tokens, index);
        const Token& next = tokenAt(tokens, index);
        if (token.kind == Token::Kind::Literal || token.isOneOf({"true", "false"})) {
            addName(literalWrapper);
            add({"("});
            result_.tokens.push_back(token);
            result_.tokens.back().kind = Token::Kind::Literal;
            add({")"});
        } else if (!token.isWord()) {
            result_.tokens.push_back(token);
            // Clang would take the `S::n` of `i < S::n` for a type. This keyword does nothing else.
            if (token.is("<") && isComparedWithScoped(tokens, index - 1)) add({"__extension__"});
        } else if (followsTemplate && text.starts_with("::")) {
            addMembers(partsOf(text.substr(2)));
        } else if (isKeyword(token) || keyword) {
            // These would declare a name that Clang must find undeclared.
            if (!token.isOneOf({"struct", "typename"}) || !isRefused(next) ||
                tokenAt(tokens, index + 1).is("{"))
                add({keyword.value_or(text)});
        } else if (token.is("indexof") && next.isWord()) {
            addName(text);
            add({"("});
            addCode(tokens.subspan(index++, 1));
            add({")"});
        } else if (token.is("long") && next.is("double")) {
            addRefused("long double", {"kernels cannot use 'long double'"});
            ++index;
        } else if (!token.isOneOf({"register", "volatile", "inline", "__restrict"}) &&
                   !(token.isOneOf({"mutable", "typename", "thread_local"}) && next.isWord())) {
            if (!next.is("<")) {
                addWord(token, text, next);
                continue;
            }
            const size_t end = skipAngles(tokens, index);
            const Token& after = tokenAt(tokens, end);
            const bool isTemplate = resolutionOf(token) && resolutionOf(token)->isTemplate;
            if (isTemplate) afterTemplates.insert(end);
            // Clang would take `a::b < a::c` for the start of a template's arguments.
            const bool isCompared = text != unqualified(text) && !isTemplate && !isRefused(token) &&
                                    (end == index + 1 || !after.is("("));
            if (isCompared) add({"("});
            addWord(token, text, next);
            if (isCompared) add({")"});
            // Nor could it parse the rest of `Refused<3>::name`.
            if (isRefused(token) && after.text.starts_with("::")) index = end + 1;
        }
    }
}

const Resolution* CodeWriter::resolutionOf(const Token& word) const {
    const auto found = result_.selection->resolutions.find(word.origin);
    return found == result_.selection->resolutions.end() ? nullptr : &found->second;
}

/// Whether this `<` has a name such as `S::n` or `S<3>::n` after it, which is no template's
/// argument.
bool CodeWriter::isComparedWithScoped(Tokens tokens, size_t less) const {
    const Token& name = tokenAt(tokens, less + 1);
    const bool isScoped = name.isWord() && (name.text != unqualified(name.text) ||
                                            (resolutionOf(name) && resolutionOf(name)->isTemplate));
    const bool mayBeType = tokenAt(tokens, less + 2).isOneOf({">", ">>", ",", "<", "[", "const"});
    return isScoped && !(mayBeType && skipAngles(tokens, less) > less + 1);
}

bool CodeWriter::isRefused(const Token& word) const {
    return resolutionOf(word) && resolutionOf(word)->refusal;
}

std::optional<StructScope::Member> CodeWriter::memberNamed(const std::string& name) const {
    for (const StructScope* scope = function_ ? function_->owner.get() : nullptr; scope;
         scope = scope->outer.get())
        if (const auto found = scope->members.find(name); found != scope->members.end())
            return found->second;
    return std::nullopt;
}

void CodeWriter::addRefused(std::string_view name, Refusal refusal) {
    result_.refusals[here_] = std::move(refusal);
    addName(name);
}

/// `text` is the word, or the integer type that it starts.
void CodeWriter::addWord(const Token& word, const std::string& text, const Token& next) {
    const Resolution* meaning = resolutionOf(word);
    const std::vector<std::string> parts = partsOf(text);
    const bool isSelf = function_ && function_->owner && !parts[0].empty() &&
                        parts[0] == function_->owner->name && (parts.size() > 1 || !next.is("<"));
    if (!meaning || !word.is(text) || isSelf || memberNamed(parts[0])) {
        addName(isSelf ? selfType : parts[0].empty() ? unitWrapper : parts[0]);
        return addMembers(std::span(parts).subspan(1));
    }
    if (meaning->refusal) return addRefused(meaning->name, *meaning->refusal);
    result_.callees[here_] = meaning;
    if (meaning->owner != Resolution::Owner::Any) {
        addName(meaning->owner == Resolution::Owner::File ? unitWrapper : builtinsWrapper);
        add({"::"});
    }
    addName(meaning->name);
    addMembers(meaning->members);
}

void CodeWriter::addMembers(std::span<const std::string> members) {
    for (const std::string& member : members) {
        add({"::"});
        addName(member);
    }
}

} // namespace brook::frontend
