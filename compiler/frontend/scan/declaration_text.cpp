#include "frontend/scan/declaration_text.h"

#include "frontend/scan/limits.h"
#include "frontend/scan/placement.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace brook::frontend {
namespace {

bool isTagKeyword(const Token& token) {
    return token.isOneOf({"struct", "class", "union", "enum"});
}

bool isDeclarationSpecifier(const Token& token) {
    return token.isOneOf({"static", "extern", "inline", "const", "constexpr", "volatile", "mutable",
                          "typedef", "explicit", "virtual", "thread_local", "typename"});
}

bool isDeclarable(const Token& token) {
    return token.isWord() && !isTagKeyword(token) && !isDeclarationSpecifier(token) &&
           !token.isOneOf({"void", "bool", "char", "short", "int", "long", "float", "double",
                           "signed", "unsigned", "auto", "decltype", "final", "operator"});
}

/// The index after a token, or after the brackets that it opens.
size_t skipOne(Tokens tokens, size_t index) {
    return (tokens[index].opens() ? closerOf(tokens, index) : index) + 1;
}

/// Like skipOne, for the part before an initializer, where `<` is a bracket too. Also skips
/// attributes.
size_t skipOneOfHead(Tokens tokens, size_t index) {
    const bool opensAngles = tokens[index].is("<") && !tokenAt(tokens, index - 1).is("operator");
    return skipAttributes(tokens, opensAngles ? skipAngles(tokens, index) : skipOne(tokens, index));
}

/// Whether the parentheses at `open` hold values, as in `const float2 v(1, 2)`, not parameters.
bool holdsValues(Tokens tokens, size_t open) {
    const auto isValue = [](Tokens each) {
        const Token& first = tokenAt(each, 0);
        return first.kind == Token::Kind::Literal || first.kind == Token::Kind::String ||
               first.isOneOf({"-", "+", "(", "~", "!", "true", "false", "sizeof"}) ||
               tokenAt(each, 1).isOneOf({"+", "-", "/", "%", "<<", "."});
    };
    return std::ranges::any_of(splitAtCommas(between(tokens, open + 1, closerOf(tokens, open))),
                               isValue);
}

/// If the tokens declare a function: the index of its name, or of its `operator`.
std::optional<size_t> functionNameIn(Tokens tokens) {
    for (size_t index = skipAttributes(tokens, 0);
         index < tokens.size() && !tokens[index].isOneOf({"=", "{", ","});
         index = skipOneOfHead(tokens, index)) {
        if (unqualified(tokens[index].text) == "operator") return index;
        if (isDeclarable(tokens[index]) && tokenAt(tokens, index + 1).is("(") &&
            !tokenAt(tokens, index + 2).isOneOf({"*", "&"}) && !holdsValues(tokens, index + 1))
            return index;
    }
    return std::nullopt;
}

/// `struct Name : Base {`, or a part of that.
struct TypeHead {
    const Token* name = nullptr;
    bool isEnum = false;
    bool isScoped = false;
    bool hasBase = false;
    size_t end = 0; ///< The index of its brace, if it has one.
};

TypeHead readTypeHead(Tokens tokens, size_t index) {
    TypeHead head{.isEnum = tokens[index++].is("enum")};
    head.isScoped = head.isEnum && isTagKeyword(tokenAt(tokens, index));
    index = skipAttributes(tokens, index + (head.isScoped ? 1 : 0));
    if (tokenAt(tokens, index).isWord()) head.name = &tokens[index++];
    if (tokenAt(tokens, index).is("final")) ++index;
    head.hasBase = tokenAt(tokens, index).is(":");
    while (head.hasBase && index < tokens.size() && !tokens[index].isOneOf({"{", ";"})) ++index;
    head.end = index;
    return head;
}

std::vector<DeclarationText::Name> namesDeclaredBy(Tokens tokens);

/// Copies a declaration without the members that take no room in an object.
class DataFilter {
public:
    explicit DataFilter(DeclarationText& result) : result_(result) {}

    std::string whyUnusable;

    void copy(Tokens tokens, const std::shared_ptr<StructScope>& outer = {}, int depth = 0) {
        if (depth > limits::nesting) whyUnusable = "nests too deeply";
        for (size_t index = 0; index < tokens.size() && whyUnusable.empty();) {
            if (!isTagKeyword(tokens[index])) {
                keep(tokens.subspan(index++, 1));
                continue;
            }
            const TypeHead head = readTypeHead(tokens, index);
            for (; index < std::min(head.end, tokens.size()); ++index)
                if (!tokens[index].is("final")) keep(tokens.subspan(index, 1));
            if (head.isEnum || !tokenAt(tokens, index).is("{")) continue;
            if (head.hasBase) whyUnusable = "has a base class";
            keep(tokens.subspan(index, 1));
            const size_t closer = closerOf(tokens, index);
            const auto scope = std::make_shared<StructScope>(
                StructScope{tokens[index].location, head.name ? head.name->text : "", {}, outer});
            result_.structs.push_back(scope);
            copyMembers(between(tokens, index + 1, closer), scope, depth);
            index = closer;
        }
    }

private:
    void keep(Tokens tokens) {
        result_.forKernels.insert(result_.forKernels.end(), tokens.begin(), tokens.end());
    }

    void copyMembers(Tokens body, const std::shared_ptr<StructScope>& scope, int depth) {
        for (size_t begin = 0; begin < body.size();) {
            if (body[begin].isOneOf({"public", "protected", "private"})) {
                begin += 2;
                continue;
            }
            const size_t end = std::min(endOfDeclaration(body, begin), body.size());
            const Tokens member = between(body, std::exchange(begin, end), end);
            if (member[0].isOneOf({"static_assert", "_Static_assert"})) continue;
            const auto name = functionNameIn(member);
            if (name && isMemberFunction(member, *name, *scope)) {
                addFunction(readFunction(member, *name), scope);
            } else if (!member[0].isOneOf({"template", "friend"})) {
                for (const DeclarationText::Name& each : namesDeclaredBy(member))
                    scope->members[each.token->text] =
                        each.isType ? StructScope::Member::Type : StructScope::Member::Value;
                if (!isStaticVariable(member)) copy(member, scope, depth + 1);
            }
        }
    }

    static bool isStaticVariable(Tokens member) {
        const Tokens head(member.begin(), std::ranges::find(member, "=", &Token::text));
        const auto has = [&](std::string_view word) {
            return std::ranges::find(head, word, &Token::text) != head.end();
        };
        return has("static") && !((has("const") || has("constexpr")) && !has("*"));
    }

    /// A macro of a header that brcc did not find may look like a member function, yet declare
    /// data. Such a member is kept, so that Clang refuses it.
    static bool isMemberFunction(Tokens member, size_t name, const StructScope& scope) {
        if (member[name].isOneOf({"operator", scope.name})) return true;
        if (name == 0) return false;
        const size_t after = closerOf(member, name + 1) + 1;
        return !tokenAt(member, after).is(";") ||
               std::ranges::any_of(member.first(name), isDeclarationSpecifier) || name == 1 ||
               member[0].is("friend") || !isDeclarable(member[name - 1]);
    }

    void addFunction(FunctionText function, const std::shared_ptr<StructScope>& scope) {
        if (std::ranges::count(function.result, "virtual", &Token::text) > 0)
            whyUnusable = "has a virtual function";
        const bool isGiven = !function.isDefaulted && !function.isDeleted;
        if (function.name == "operator=" && isGiven) whyUnusable = "has its own operator=";
        if (function.name == scope->name) {
            if (tokenAt(function.result, function.result.size() - 1).is("~")) {
                if (isGiven && function.body.size() != 2) whyUnusable = "has a destructor";
                return;
            }
            const auto count = [&](std::string_view text) {
                return std::ranges::count(function.parameters, text, &Token::text);
            };
            const bool copies = count(scope->name) > 0 && count(",") + count("*") + count("<") == 0;
            if (copies && isGiven) whyUnusable = "has a copy constructor";
            if (copies) return;
            function.name = constructorName;
        }
        // A friend that is only declared here is found at its definition.
        if (function.isFriend && function.body.empty()) return;
        if (!function.isFriend) scope->members[function.name] = StructScope::Member::Function;
        function.owner = scope;
        result_.functions.push_back(std::move(function));
    }

    DeclarationText& result_;
};

class NameReader {
public:
    explicit NameReader(Tokens tokens)
        : tokens_(tokens), result_{tokens},
          hasString_(std::ranges::count(tokens, Token::Kind::String, &Token::kind) > 0) {}

    DeclarationText read() {
        readNames();
        DataFilter filter(result_);
        const auto isUsable = [](const DeclarationText::Name& name) {
            return name.whyUnusable.empty();
        };
        if (std::ranges::any_of(result_.names, isUsable)) filter.copy(result_.tokens);
        for (DeclarationText::Name& name : result_.names)
            if (isUsable(name)) name.whyUnusable = filter.whyUnusable;
        if (result_.isConstant) bracesForParentheses();
        return std::move(result_);
    }

    const std::vector<DeclarationText::Name>& readNames() {
        if (tokens_[0].is("using") && tokens_.size() > 2)
            result_.names.push_back({.token = &tokens_[1], .isType = true});
        else
            readDeclarators();
        return result_.names;
    }

private:
    void readDeclarators() {
        for (size_t index = skipAttributes(tokens_, 0); index < tokens_.size();) {
            const Token& token = tokens_[index];
            isTypedef_ |= token.is("typedef");
            isConst_ |= token.isOneOf({"const", "constexpr"});
            if (isTagKeyword(token)) {
                index = readType(index);
                hasType_ = true;
            } else if (token.is("=")) {
                while (index < tokens_.size() && !tokens_[index].is(","))
                    index = skipOne(tokens_, index);
            } else {
                if (token.is("(") && tokenAt(tokens_, index + 1).is("*") &&
                    isDeclarable(tokenAt(tokens_, index + 2)))
                    result_.names.push_back({&tokens_[index + 2], "is a pointer"});
                if (isDeclarable(token) && hasType_) readDeclarator(index);
                hasType_ |= token.isWord() && !isDeclarationSpecifier(token);
                index = skipOneOfHead(tokens_, index);
            }
        }
        if (endOfType_ && !isTypedef_ && !result_.isConstant)
            result_.tokens = tokens_.first(std::min(*endOfType_, tokens_.size()));
    }

    size_t readType(size_t index) {
        const TypeHead head = readTypeHead(tokens_, index);
        if (!tokenAt(tokens_, head.end).is("{")) {
            if (head.name && head.end == tokens_.size())
                result_.names.push_back({head.name, "is declared, but never defined"});
            return head.end;
        }
        if (head.name) result_.names.push_back({.token = head.name, .isType = true});
        const size_t closer = closerOf(tokens_, head.end);
        for (size_t each = head.end + 1; head.isEnum && !head.isScoped && each < closer;
             each = skipOne(tokens_, each))
            if (tokens_[each - 1].isOneOf({"{", ","})) result_.names.push_back({&tokens_[each]});
        return *(endOfType_ = skipAttributes(tokens_, closer + 1));
    }

    void readDeclarator(size_t index) {
        size_t next = skipAttributes(tokens_, index + 1);
        const bool isStream = tokenAt(tokens_, next).is("<");
        if (isStream) next = skipAngles(tokens_, next);
        if (next < tokens_.size() && !tokens_[next].isOneOf({",", "=", "[", "{", "("})) return;
        while (tokenAt(tokens_, next).is("[")) next = skipOne(tokens_, next);
        const bool hasValue = tokenAt(tokens_, next).isOneOf({"=", "{", "("});
        const char* why = "";
        if (isStream)
            why = "is a stream of the host";
        else if (!isTypedef_ && !isConst_)
            why = "is a variable of the host, and not const";
        else if (!isTypedef_ && !hasValue)
            why = "has no value in this file";
        else if (!isTypedef_ && hasString_)
            why = "is made of a string";
        else
            result_.isConstant = !isTypedef_;
        result_.names.push_back(
            {.token = &tokens_[index], .whyUnusable = why, .isType = isTypedef_});
    }

    /// Clang is given constants as members of a class, which cannot be initialized in parentheses.
    void bracesForParentheses() {
        std::vector<Token>& text = result_.forKernels;
        for (size_t index = 0; index < text.size() && !text[index].is("=");) {
            const size_t open = std::exchange(index, skipOneOfHead(text, index));
            if (!text[open].is("(") || !holdsValues(text, open) || index > text.size()) continue;
            Token& closer = text[closerOf(text, open)];
            text[open] = {Token::Kind::Punctuator, "{", text[open].location};
            closer = {Token::Kind::Punctuator, "}", closer.location};
        }
    }

    Tokens tokens_;
    DeclarationText result_;
    bool hasString_;
    bool isTypedef_ = false;
    bool isConst_ = false;
    bool hasType_ = false;
    std::optional<size_t> endOfType_; ///< Where a type that the declaration defines ends.
};

std::vector<DeclarationText::Name> namesDeclaredBy(Tokens tokens) {
    if (tokens.size() > 1 && tokens.back().is(";")) tokens = tokens.first(tokens.size() - 1);
    return NameReader(tokens).readNames();
}

} // namespace

size_t skipAttributes(Tokens tokens, size_t index) {
    for (;;) {
        const Token& token = tokenAt(tokens, index);
        if (token.isOneOf({"__attribute__", "__declspec", "alignas", "_Alignas"}) &&
            tokenAt(tokens, index + 1).is("("))
            index = closerOf(tokens, index + 1) + 1;
        else if (token.is("[") && tokenAt(tokens, index + 1).is("["))
            index = closerOf(tokens, index) + 1;
        else
            return index;
    }
}

size_t endOfDeclaration(Tokens tokens, size_t begin) {
    size_t index = skipAttributes(tokens, begin);
    while (tokenAt(tokens, index).is("template") && tokenAt(tokens, index + 1).is("<"))
        index = skipAngles(tokens, index + 1);
    bool hasInitializer = false;
    bool hasParameters = false;
    bool initializesMembers = false;
    while (index < tokens.size()) {
        const Token& token = tokens[index];
        const Token& previous = tokenAt(tokens, index - 1);
        const bool isFirst = index == begin;
        if (token.closes()) return isFirst ? index + 1 : index;
        index = skipOne(tokens, index);
        const bool opensBody =
            token.is("{") && !hasInitializer &&
            (isFirst ||
             (hasParameters && !(initializesMembers && (previous.isWord() || previous.is(">")))));
        if (token.is(";") || opensBody) break;
        hasInitializer |= token.is("=") && unqualified(previous.text) != "operator";
        initializesMembers |= hasParameters && token.is(":");
        hasParameters |= token.is("(");
        index = skipAttributes(tokens, index);
    }
    return index;
}

DeclarationText readDeclaration(Tokens tokens) {
    if (!tokens.empty() && tokens.back().is(";")) tokens = tokens.first(tokens.size() - 1);
    if (tokenAt(tokens, 0).is("extern") && tokenAt(tokens, 1).kind == Token::Kind::String)
        tokens = tokens.subspan(2);
    if (const auto name = functionNameIn(tokens))
        return {.tokens = tokens,
                .names = {{&tokens[*name], "is a function of the host", true}},
                .functions = {readFunction(tokens, *name)}};
    const bool isTemplate = tokenAt(tokens, 0).is("template") && tokenAt(tokens, 1).is("<");
    const size_t start = isTemplate ? skipAngles(tokens, 1) : 0;
    if (start >= tokens.size()) return {};
    DeclarationText result = NameReader(tokens.subspan(start)).read();
    if (!isTemplate) return result;
    result.tokens = tokens.first(start + result.tokens.size());
    result.templateParameters = between(tokens, 2, std::max<size_t>(start - 1, 2));
    for (DeclarationText::Name& name : result.names)
        if (!name.isType || result.templateParameters.empty())
            name.whyUnusable = "is a template of a variable";
    for (FunctionText& function : result.functions) {
        function.templates.insert(function.templates.begin(), result.templateParameters);
        function.isOfTemplateStruct = true;
    }
    return result;
}

std::vector<const Token*> specializedBy(Tokens declaration) {
    if (!tokenAt(declaration, 0).is("template") || !tokenAt(declaration, 1).is("<")) return {};
    size_t index = skipAngles(declaration, 1);
    if (isTagKeyword(tokenAt(declaration, index))) {
        const TypeHead head = readTypeHead(declaration, index);
        if (head.name && tokenAt(declaration, head.end).is("<")) return {head.name};
    }
    std::vector<const Token*> names;
    for (; tokenAt(declaration, 2).is(">") && index < declaration.size() &&
           !declaration[index].opens();
         index = skipOneOfHead(declaration, index))
        if (tokenAt(declaration, index + 1).isOneOf({"<", "("}))
            names.push_back(&declaration[index]);
    return names;
}

} // namespace brook::frontend
