#include "host/type_headers.h"

#include "host/raw_tokens.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace brook::host {
namespace {

/// Whether `test` holds at some word that is one of these scalars or their vectors.
template <typename Test>
bool anyNameOf(const RawTokens& tokens, std::initializer_list<std::string_view> scalars,
               const Test& test) {
    const auto isIn = [&](frontend::Tokens code) {
        for (size_t index = 0; index < code.size(); ++index) {
            const std::string_view scalar = llvm::StringRef(code[index].text).rtrim("234");
            if (std::ranges::find(scalars, scalar) != scalars.end() && test(code, index))
                return true;
        }
        return false;
    };
    return isIn(tokens.code) || std::ranges::any_of(tokens.directives, isIn);
}

/// Whether the word is a type, and not merely such a name.
bool isUsedAsType(frontend::Tokens code, size_t index) {
    const frontend::Token& before = tokenAt(code, index - 1);
    const frontend::Token& after = tokenAt(code, index + 1);
    const bool isUnmistakable = !code[index].text.starts_with("half") && !code[index].is("fixed");
    return isUnmistakable || after.isWord() || (before.is("<") && after.isOneOf({">", "["})) ||
           (before.isOneOf({"(", ",", ";", "{", "}", "const"}) && after.isOneOf({"*", "&"}));
}

bool isElementOfStream(frontend::Tokens code, size_t index) {
    return tokenAt(code, index - 1).is("<") &&
           tokenAt(code, index - 2).isOneOf({"Stream", "create", "load"});
}

bool isBeingDeclared(frontend::Tokens code, size_t index) {
    const frontend::Token& before = tokenAt(code, index - 1);
    const frontend::Token& after = tokenAt(code, index + 1);
    return before.isOneOf({"struct", "class", "union", "enum", "define"}) ||
           (after.isOneOf({";", "="}) && !before.is("=")) ||
           (before.is(")") && after.isOneOf({"{", ":"}));
}

bool declaresBfloat16(const frontend::SourceFile& file) {
    return (file.text.find("bfloat16") != std::string::npos &&
            anyNameOf(lexRaw(file.text), {"bfloat16"}, isBeingDeclared)) ||
           std::ranges::any_of(file.includes, declaresBfloat16);
}

/// Whether a kernel has a constant or a result of this scalar or its vectors.
bool takesValueOf(const frontend::Program& program, ir::Scalar scalar) {
    const auto isSuch = [&](const ir::Parameter& each) {
        return (each.kind == ir::ParameterKind::Constant ||
                each.kind == ir::ParameterKind::Result) &&
               !each.element.isStruct && each.element.fields[0].type == scalar;
    };
    return std::ranges::any_of(program.kernels, [&](const ir::Kernel& kernel) {
        return std::ranges::any_of(kernel.parameters, isSuch);
    });
}

/// A bfloat16 that is neither in a kernel nor in a stream may come from a header that brcc did not
/// find.
bool needsBfloat16(const frontend::Program& program, const RawTokens& tokens) {
    if (takesValueOf(program, ir::Scalar::BFloat16)) return true;
    const auto isOurs = [&](frontend::Tokens code, size_t index) {
        return program.kernelText.lastUses.contains(code[index].text) ||
               isElementOfStream(code, index);
    };
    return anyNameOf(tokens, {"bfloat16"}, isOurs) && !declaresBfloat16(program.source);
}

} // namespace

std::vector<std::string_view> typeHeadersFor(const frontend::Program& program,
                                             const std::string& text) {
    const RawTokens tokens = lexRaw(text);
    std::vector<std::string_view> headers;
    if (anyNameOf(tokens, {"half"}, isUsedAsType) || takesValueOf(program, ir::Scalar::Half))
        headers.emplace_back("core/half.h");
    if (needsBfloat16(program, tokens)) headers.emplace_back("core/bfloat16.h");
    if (anyNameOf(tokens, {"fixed", "shortfixed"}, isUsedAsType))
        headers.emplace_back("core/fixed.h");
    return headers;
}

} // namespace brook::host
