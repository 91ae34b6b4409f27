// Tokens in a form that is free of Clang's headers.
#pragma once

#include "frontend/scan/diagnostics.h"

#include <initializer_list>
#include <span>
#include <vector>

namespace brook::frontend {

/// Starts the names that brcc makes up for Clang. No identifier in a source file can have this
/// prefix.
inline constexpr std::string_view wrapperPrefix = "__brook@";

struct Token {
    enum class Kind : uint8_t { End, Word, Literal, String, Punctuator };

    Kind kind = Kind::End;
    std::string text{};
    SourceLocation location{};
    /// For preprocessed text, the number of Clang's token; for raw text, the offset in the file.
    size_t origin = 0;
    bool isInMainFile = true;
    bool followsSpace = false;
    bool isUnderNdebug = false;
    bool isInSystemHeader = false;
    uint8_t packing = 0; ///< What `#pragma pack` has set, or zero.

    bool isWord() const { return kind == Kind::Word; }
    bool is(std::string_view spelling) const { return text == spelling; }
    bool isOneOf(std::initializer_list<std::string_view> spellings) const;
    bool opens() const { return isOneOf({"(", "[", "{"}); }
    bool closes() const { return isOneOf({")", "]", "}"}); }
};

using Tokens = std::span<const Token>;

/// The token at `index`, or an End token if that is out of range.
const Token& tokenAt(Tokens tokens, size_t index);

inline Tokens between(Tokens tokens, size_t begin, size_t end) {
    return tokens.subspan(begin, end - begin);
}

/// The index of the bracket that closes the one at `open`, or the size if none does.
size_t closerOf(Tokens tokens, size_t open);

/// The index after the `>` that closes the `<` at `open`, or after that `<` if none does.
size_t skipAngles(Tokens tokens, size_t open);
/// If a template's arguments were closed by `>>`, gives them their own half of it.
void closeInnerList(std::vector<Token>& arguments, const Token& closer);

/// Makes one word of each name such as `a::b` or `::c`.
void joinQualifiedNames(std::vector<Token>& tokens);

/// Reads a type such as `unsigned long int` or `unsigned int4`, moves `index` past it and gives its
/// name in one word. Any other token is given as it is.
std::string readTypeWords(Tokens tokens, size_t& index);

} // namespace brook::frontend
