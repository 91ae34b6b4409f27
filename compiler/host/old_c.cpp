#include "host/old_c.h"

#include "support/text.h"

#include <algorithm>

namespace brook::host {
namespace {

using frontend::Token;
using frontend::Tokens;

bool isMarker(Tokens directive) {
    return tokenAt(directive, 1).kind == Token::Kind::Literal &&
           tokenAt(directive, 2).kind == Token::Kind::String;
}

bool hasFlag(Tokens marker, std::string_view flag) {
    return std::ranges::count(marker.subspan(3), flag, &Token::text) > 0;
}

} // namespace

void giveMainItsType(Tokens code, Edits& edits) {
    for (size_t index = 0; index < code.size(); ++index) {
        if (!code[index].is("main") || !tokenAt(code, index + 1).is("(")) continue;
        const Token& before = tokenAt(code, index - 1);
        const size_t body = closerOf(code, index + 1) + 1;
        if (!tokenAt(code, body).is("{") || !(index == 0 || before.isOneOf({";", "}", "void"})))
            continue;
        if (before.is("void")) edits.replace(before, "");
        edits.replace(code[index], "int main");
        for (size_t inside = body, end = closerOf(code, body); inside < end; ++inside)
            if (code[inside].is("return") && tokenAt(code, inside + 1).is(";"))
                edits.replace(code[inside], "return 0");
    }
}

void shortenBadOctals(Tokens code, Edits& edits) {
    for (size_t index = 1; index < code.size(); ++index) {
        const std::string& digits = code[index].text;
        const size_t bad = digits.find_first_of("89");
        // Only a number after `=` is changed, since elsewhere it may be text for a macro.
        if (!code[index - 1].is("=") || !digits.starts_with('0') || bad == std::string::npos ||
            digits.find_first_not_of("0123456789") != std::string::npos)
            continue;
        const std::string read = digits.substr(0, bad);
        edits.replace(code[index],
                      concat(R"(_Pragma("GCC warning \")", digits,
                             " is not octal; BrookGPU read it as ", read, R"(\"") )", read));
    }
}

void rewriteLineMarkers(const RawTokens& tokens, Edits& edits) {
    constexpr std::string_view enters = "1";
    constexpr std::string_view leaves = "2";
    constexpr std::string_view isSystem = "3";
    const Token* headerStart = nullptr;
    std::string header;
    int depth = 0;
    for (const Tokens marker : tokens.directives) {
        if (!isMarker(marker)) continue;
        if (hasFlag(marker, enters) && (depth > 0 || hasFlag(marker, isSystem))) {
            if (++depth == 1) {
                headerStart = &marker.front();
                header = marker[2].text;
            }
        } else if (depth > 0 && hasFlag(marker, leaves)) {
            if (--depth == 0) edits.replaceUpTo(*headerStart, marker[0], "#include " + header);
        }
        if (depth == 0)
            edits.replace(marker, concat("#line ", marker[1].is("0") ? "1" : marker[1].text, ' ',
                                         marker[2].text));
    }
}

} // namespace brook::host
