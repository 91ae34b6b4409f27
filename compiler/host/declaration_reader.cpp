#include "host/declaration_reader.h"

#include "frontend/scan/builtin_names.h"
#include "frontend/scan/declaration_text.h"
#include "support/text.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace brook::host {
namespace {

using frontend::Token;
using frontend::Tokens;

class DeclarationReader {
public:
    DeclarationReader(Tokens tokens, size_t begin, const CppSurvey& survey)
        : tokens_(tokens), survey_(survey), begin_(begin), next_(begin) {}

    Declaration read() {
        result_.specifiers = readSpecifiers();
        if (peek().is("iter") && peek(1).text.starts_with("float"))
            result_.iter = &tokens_[next_++];
        result_.resumeAt = begin_ + 1;
        if (readType()) {
            result_.laterSpecifiers = readSpecifiers();
            readDeclarators();
        }
        return std::move(result_);
    }

private:
    const Token& peek(size_t ahead = 0) const { return tokenAt(tokens_, next_ + ahead); }
    bool isAtEnd() const { return next_ >= tokens_.size(); }
    const Token& beforeDeclaration() const { return tokenAt(tokens_, begin_ - 1); }
    bool startsStatement() const {
        return begin_ == 0 || beforeDeclaration().isOneOf({";", "{", "}"});
    }
    Tokens since(size_t begin) const {
        return between(tokens_, std::min(begin, tokens_.size()), std::min(next_, tokens_.size()));
    }

    bool skip(std::string_view text) {
        const bool matches = peek().is(text);
        next_ += matches ? 1 : 0;
        return matches;
    }
    void skipBrackets() { next_ = closerOf(tokens_, next_) + 1; }
    bool skipTemplateArguments() {
        const size_t open = std::exchange(next_, endOfTemplateArguments(tokens_, next_));
        return next_ != open;
    }
    /// Moves over one token, or over the brackets that it opens.
    void advance() {
        if (peek().opens())
            skipBrackets();
        else if (!skipTemplateArguments())
            ++next_;
    }
    void skipExpression() {
        while (!isAtEnd() && !peek().closes() && !peek().isOneOf({",", ";"})) advance();
    }

    Tokens readAttributes() {
        const size_t begin = next_;
        next_ = frontend::skipAttributes(tokens_, next_);
        return since(begin);
    }

    Tokens readSpecifiers() {
        const size_t begin = next_;
        for (readAttributes(); isSpecifier(peek()); readAttributes()) ++next_;
        return since(begin);
    }

    /// The rest of a name with qualifiers or pasted parts.
    void skipRestOfName() {
        while (peek().is("##") || (peek().is("::") && isName(peek(1)))) next_ += 2;
    }

    bool readType() {
        const size_t begin = next_;
        const bool hasTag = peek().isOneOf({"struct", "class", "union", "enum"});
        if (hasTag || peek().is("typename")) ++next_;
        if (!(hasTag && peek().is("{")) && !readTypeName()) return false;
        result_.type = since(begin);
        if (hasTag && peek().is("{")) {
            result_.resumeAt = next_;
            skipBrackets();
            readAttributes();
            result_.body = since(result_.resumeAt);
        }
        isSurelyType_ |= hasTag || !result_.specifiers.empty();
        return true;
    }

    bool readTypeName() {
        const size_t begin = next_;
        skip("::");
        if (!isName(peek())) return false;
        const bool takesExpression = peek().isOneOf({"decltype", "typeof", "__typeof__"});
        const std::string word = readTypeWords(tokens_, next_);
        if (frontend::builtinTypes().contains(word) && !(word == "long" && skip("double")) &&
            !peek().isOneOf({"::", "##"}))
            result_.builtinType = word;
        if (takesExpression && peek().is("(")) skipBrackets();
        skipRestOfName();
        result_.resumeAt = next_;
        isSurelyType_ = !result_.builtinType.empty() || takesExpression ||
                        survey_.isType(since(begin).back().text);
        if (!skipTemplateArguments()) return true;
        do skipRestOfName();
        while (skipTemplateArguments());
        // Within an expression, `a < b, c > d<4>` has two comparisons.
        const auto isType = [&](const Token& token) {
            return frontend::builtinTypes().contains(token.text) || survey_.isType(token.text);
        };
        return startsStatement() || !result_.specifiers.empty() ||
               std::ranges::any_of(since(begin), isType);
    }

    /// Returns whether there were any pointer operators, as in `* const`, `&` or `Class::*`.
    bool skipPointerOperators() {
        const size_t begin = next_;
        while (true) {
            if (isName(peek()) && peek(1).is("::") && peek(2).is("*")) next_ += 2;
            const bool isQualifier =
                next_ > begin &&
                peek().isOneOf({"const", "volatile", "__restrict", "__restrict__"});
            if (!isQualifier && !peek().isOneOf({"*", "&", "&&"})) return next_ > begin;
            ++next_;
            readAttributes();
        }
    }

    Tokens readAngles() {
        const size_t begin = next_;
        if (!skip("<") || (frontend::builtinTypes().contains(peek().text) && !peek(1).is("(")))
            return {};
        while (!isAtEnd() && !peek().closes() && !peek().isOneOf({">", ";", "{"})) {
            if (peek().is("<") && endOfTemplateArguments(tokens_, next_) == next_) return {};
            advance();
        }
        return skip(">") ? since(begin) : Tokens();
    }

    Tokens readInitializer() {
        const size_t begin = next_;
        if (skip("="))
            skipExpression();
        else if (peek().isOneOf({"(", "{"}))
            skipBrackets();
        return since(begin);
    }

    /// Whether these parts, which read as a stream, are also those of an expression or a template.
    bool mayBeCpp(const Declarator& stream) const {
        const bool isBuiltin = !result_.builtinType.empty();
        if (survey_.isVariableTemplate(stream.name->text) &&
            (!isBuiltin || !stream.initializer.empty()))
            return true;
        // `MACRO f<4>(x)`, `MACRO float f<4>(float)` or `float(*p) < a > (b)`.
        return tokenAt(stream.initializer, 0).opens() &&
               (!isBuiltin || !startsStatement() || stream.isPointer);
    }

    std::optional<Declarator> readStream() {
        Declarator stream;
        if (peek().is("(") && peek(1).isOneOf({"*", "&"})) {
            const size_t open = next_;
            skipBrackets();
            const Tokens inside = since(open);
            const auto name = std::ranges::find_if(inside, isName);
            if (name == inside.end()) return std::nullopt;
            stream = {.name = &*name, .isPointer = true};
        } else {
            stream.isPointer = skipPointerOperators();
            if (!isName(peek())) return std::nullopt;
            stream.name = &tokens_[next_++];
            skipRestOfName();
            // `a * b<4>` is a product, and so is `a * b<>` unless `a` is a type.
            if (stream.isPointer && !(isSurelyType_ && peek(1).is(">"))) return std::nullopt;
        }
        stream.angles = readAngles();
        if (!stream.isStream()) return std::nullopt;
        const size_t boundsBegin = next_;
        while (peek().is("[") && !peek(1).is("[")) skipBrackets();
        stream.bounds = since(boundsBegin);
        stream.attributes = readAttributes();
        stream.initializer = readInitializer();
        if (!(isAtEnd() || peek().isOneOf({";", ",", ")"})) || mayBeCpp(stream))
            return std::nullopt;
        return stream;
    }

    /// Skips the declarator of a variable or a function, with its initializer.
    bool skipOtherDeclarator() {
        const bool mayBeExpression = skipPointerOperators() || peek().is("(");
        if (mayBeExpression && !isSurelyType_ && result_.declarators.empty()) return false;
        if (!isName(peek()) && !peek().is("(")) return false;
        advance();
        skipRestOfName();
        for (readAttributes(); peek().isOneOf({"(", "[", "const", "noexcept", "throw", "asm"});
             readAttributes())
            advance();
        // After any other type, a colon may start a list of base classes.
        if (!result_.builtinType.empty() && skip(":")) skipExpression();
        readInitializer();
        return true;
    }

    std::optional<Declarator> readDeclarator() {
        readAttributes();
        const size_t begin = next_;
        if (auto stream = readStream()) return stream;
        next_ = begin;
        return skipOtherDeclarator() ? std::optional(Declarator()) : std::nullopt;
    }

    /// Moves on to the semicolon or the closing bracket that comes first.
    bool reachesSemicolon() {
        while (!isAtEnd() && !peek().closes() && !peek().is(";")) advance();
        return peek().is(";");
    }

    void readDeclarators() {
        std::vector<Declarator>& declarators = result_.declarators;
        const Token* comma = nullptr;
        while (const auto declarator = readDeclarator()) {
            declarators.emplace_back(*declarator).comma = std::exchange(comma, nullptr);
            if (peek().is(";") || isAtEnd()) return;
            if (!peek().is(",")) break;
            comma = &tokens_[next_++];
        }
        // The list has no end that we know, so what follows a comma may have a type of its own.
        if (declarators.empty() || !declarators[0].isStream()) return declarators.clear();
        result_.isParameter = !reachesSemicolon();
        // A parameter starts after a bracket or a comma, which `(a AND b<4>)` does not.
        const bool mayBeOperand =
            declarators[0].hasExtents() && !beforeDeclaration().isOneOf({"(", ","});
        if (result_.isParameter)
            declarators.resize(mayBeOperand && result_.builtinType.empty() ? 0 : 1);
        else if (comma)
            declarators.push_back({comma});
    }

    Tokens tokens_;
    const CppSurvey& survey_;
    size_t begin_;
    size_t next_;
    Declaration result_;
    bool isSurelyType_ = false; ///< Otherwise the first word may be a value.
};

} // namespace

Declaration readDeclaration(Tokens tokens, size_t begin, const CppSurvey& survey) {
    return DeclarationReader(tokens, begin, survey).read();
}

std::string spell(Tokens tokens) {
    return join(tokens, " ", [](const Token& token) { return token.text; });
}

} // namespace brook::host
