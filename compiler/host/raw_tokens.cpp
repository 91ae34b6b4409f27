#include "host/raw_tokens.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/TargetParser/Triple.h>

namespace brook::host {

using frontend::Token;

RawTokens lexRaw(const std::string& text) {
    clang::LangOptions language;
    std::vector<std::string> implicitIncludes;
    clang::LangOptions::setLangDefaults(language, clang::Language::CXX, llvm::Triple(),
                                        implicitIncludes, clang::LangStandard::lang_gnucxx17);
    clang::Lexer lexer({}, language, text.c_str(), text.c_str(), text.c_str() + text.size());
    RawTokens tokens;
    std::vector<Token>* current = &tokens.code;
    for (clang::Token lexed; lexer.LexFromRawLexer(lexed), lexed.isNot(clang::tok::eof);) {
        if (lexed.isAtStartOfLine())
            current = lexed.is(clang::tok::hash) ? &tokens.directives.emplace_back() : &tokens.code;
        Token::Kind kind =
            lexed.is(clang::tok::raw_identifier) ? Token::Kind::Word : Token::Kind::Punctuator;
        if (lexed.isLiteral())
            kind = clang::tok::isStringLiteral(lexed.getKind()) ? Token::Kind::String
                                                                : Token::Kind::Literal;
        const size_t end = lexer.getCurrentBufferOffset();
        size_t offset = end - lexed.getLength();
        // A token at the very start of a continued line takes in the backslash before it.
        if (lexed.needsCleaning())
            offset = std::min(text.find_first_not_of("\\ \t\r\n", offset), end - 1);
        current->push_back({kind, text.substr(offset, end - offset), {}, offset});
    }
    return tokens;
}

} // namespace brook::host
