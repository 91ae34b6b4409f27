#include "host/stream_declarations.h"

#include "frontend/builtin_names.h"
#include "support/text.h"

#include <algorithm>

namespace brook::host {
namespace {

using frontend::Token;
using frontend::Tokens;

bool isSpecifier(const Token& token) {
    return token.isOneOf(
        {"static", "extern", "const", "typedef", "mutable", "thread_local", "out"});
}

bool isName(const Token& token) {
    return token.isWord() && !isSpecifier(token) &&
           !token.isOneOf({"and",       "case",    "class",     "co_await", "co_return", "co_yield",
                           "constexpr", "delete",  "do",        "else",     "enum",      "explicit",
                           "friend",    "goto",    "inline",    "new",      "not",       "operator",
                           "or",        "private", "protected", "public",   "requires",  "return",
                           "sizeof",    "struct",  "template",  "throw",    "typename",  "union",
                           "using",     "virtual", "volatile",  "void",     "xor"});
}

std::string spell(Tokens tokens) {
    return join(tokens, " ", [](const Token& token) { return token.text; });
}

struct Declarator {
    const Token* comma = nullptr; ///< Before it.
    Tokens angles;                ///< From < to >; empty if it is no stream.
    Tokens bounds;                ///< The [2] of a stream of arrays.
    bool isPointer = false;
    Tokens initializer; ///< With its =.
};

/// Reads what may be a declaration, from a given token on.
class Declaration {
public:
    Declaration(Tokens tokens, size_t begin) : tokens_(tokens), next_(begin) {}

    /// Gives the index from which to look for another.
    size_t rewrite(Edits& edits) {
        const size_t begin = next_;
        while (isSpecifier(peek())) ++next_;
        const Tokens specifiers = since(begin);
        if (peek().is("iter") && peek(1).text.starts_with("float")) iter_ = &tokens_[next_++];
        const size_t typeBegin = next_;
        if (!readType()) return std::max(next_, begin + 1);
        const Tokens type = since(typeBegin);
        const size_t afterType = next_;
        // `unsigned int4` is no C++, in a stream or out of one.
        if (type.size() > 1 && frontend::builtinTypes().contains(typeName_))
            edits.replace(type, typeName_);
        if (!tokenAt(tokens_, begin - 1).is(">")) apply(specifiers, type, readDeclarators(), edits);
        return afterType;
    }

private:
    const Token& peek(size_t ahead = 0) const { return tokenAt(tokens_, next_ + ahead); }
    Tokens since(size_t begin) const {
        return tokens_.subspan(begin, std::min(next_, tokens_.size()) - begin);
    }
    void skipBrackets() { next_ = closerOf(tokens_, next_) + 1; }

    bool skip(std::string_view text) {
        const bool matches = peek().is(text);
        next_ += matches ? 1 : 0;
        return matches;
    }

    bool readName() {
        if (!isName(peek())) return false;
        for (++next_; peek().is("##"); next_ += 2) {
        }
        return true;
    }

    bool readType() {
        const size_t begin = next_;
        if (peek().isOneOf({"struct", "enum"})) ++next_;
        if (!isName(peek())) return false;
        const std::string word = readTypeWords(tokens_, next_);
        while (peek().isOneOf({"::", "##"})) next_ += 2;
        const bool isUnsignedVector =
            word.starts_with('u') && std::isdigit(static_cast<unsigned char>(word.back())) != 0;
        typeName_ = isUnsignedVector && frontend::builtinTypes().contains(word)
                        ? word
                        : spell(since(begin));
        return true;
    }

    Tokens readAngles() {
        const size_t begin = next_;
        if (!skip("<")) return {};
        const bool isTemplateArgument =
            frontend::builtinTypes().contains(peek().text) && !peek(1).is("(");
        while (!isTemplateArgument && peek().kind != Token::Kind::End && !peek().closes() &&
               !peek().isOneOf({">", "<", ";", "{"})) {
            if (peek().opens())
                skipBrackets();
            else
                ++next_;
        }
        if (skip(">") &&
            (peek().isOneOf({";", ",", "=", ")", "["}) || peek().kind == Token::Kind::End))
            return since(begin);
        next_ = begin;
        return {};
    }

    std::optional<Declarator> readDeclarator() {
        Declarator declarator;
        const bool isInParentheses = peek(1).is("*") && skip("(");
        while (skip("*") || skip("&")) declarator.isPointer = true;
        if (!readName() || (isInParentheses && !skip(")"))) return std::nullopt;
        declarator.angles = readAngles();
        const size_t boundsBegin = next_;
        while (peek().is("[")) skipBrackets();
        declarator.bounds = since(boundsBegin);
        if (declarator.isPointer && declarator.angles.size() > 2 && !isInParentheses)
            return std::nullopt;
        const size_t initializerBegin = next_;
        const bool hasInitializer = skip("=");
        while (hasInitializer && peek().kind != Token::Kind::End && !peek().closes() &&
               !peek().isOneOf({",", ";"})) {
            if (peek().opens())
                skipBrackets();
            else
                ++next_;
        }
        declarator.initializer = since(initializerBegin);
        return declarator;
    }

    std::vector<Declarator> readDeclarators() {
        std::vector<Declarator> declarators;
        for (const Token* comma = nullptr; const auto declarator = readDeclarator();
             comma = &tokens_[next_++]) {
            declarators.emplace_back(*declarator).comma = comma;
            isParameter_ = !peek().is(";") && peek().kind != Token::Kind::End;
            if (!peek().is(",")) break;
        }
        // What follows a parameter's comma has a type of its own.
        if (isParameter_ && !declarators.empty()) declarators.resize(1);
        return declarators;
    }

    std::string cppTypeOf(const Declarator& declarator) const {
        if (declarator.angles.empty()) return typeName_;
        if (iter_ && isParameter_) return "const ::brook::iter&";
        if (isParameter_ || declarator.isPointer || declarator.angles.size() == 2)
            return "::brook::stream";
        if (iter_) return "::brook::iter";
        return concat("::brook::Stream< ", typeName_, spell(declarator.bounds), " >");
    }

    void apply(Tokens specifiers, Tokens type, const std::vector<Declarator>& declarators,
               Edits& edits) const {
        if (std::ranges::all_of(declarators,
                                [](const Declarator& each) { return each.angles.empty(); }))
            return;
        bool defines = !isParameter_;
        for (const Token& specifier : specifiers) {
            if (specifier.is("out")) edits.replace(specifier, "");
            defines &= !specifier.isOneOf({"extern", "typedef"});
        }
        if (iter_) edits.replace(*iter_, "");
        std::string previousType;
        for (const Declarator& declarator : declarators) {
            const std::string cppType = cppTypeOf(declarator);
            if (!declarator.comma)
                edits.replace(type, cppType);
            else if (cppType != previousType)
                edits.replace(*declarator.comma,
                              concat("; ", spell(specifiers), ' ', cppType, ' '));
            previousType = cppType;
            if (declarator.angles.empty()) continue;
            edits.remove(declarator.bounds);
            if (iter_ && tokenAt(declarator.initializer, 1).is("iter") &&
                tokenAt(declarator.initializer, 2).is("(")) {
                edits.replace(declarator.angles.front(), concat(" = ::brook::iter::create< ",
                                                                typeName_, " >(::brook::Shape("));
                edits.replace(declarator.angles.back(), ")");
                edits.replace(declarator.initializer.first(3), ",");
            } else if (defines && declarator.angles.size() > 2 && !declarator.isPointer &&
                       declarator.initializer.empty()) {
                edits.replace(declarator.angles.front(), " = ::brook::Shape(");
                edits.replace(declarator.angles.back(), ")");
            } else {
                edits.remove(declarator.angles);
            }
        }
    }

    Tokens tokens_;
    size_t next_;
    std::string typeName_;
    const Token* iter_ = nullptr;
    bool isParameter_ = false;
};

} // namespace

void rewriteStreamDeclarations(Tokens tokens, Edits& edits) {
    for (size_t index = 0; index < tokens.size();)
        index = Declaration(tokens, index).rewrite(edits);
}

} // namespace brook::host
