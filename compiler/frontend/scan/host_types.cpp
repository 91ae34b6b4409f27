#include "frontend/scan/host_types.h"

#include "frontend/scan/builtin_names.h"

namespace brook::frontend {
namespace {

/// Whether one of the declarators that start here is a stream's.
bool declaresStream(Tokens code, size_t index) {
    while (tokenAt(code, index).isWord() || tokenAt(code, index).isOneOf({"*", "&", "("})) {
        if (code[index].isWord() && tokenAt(code, index + 1).is("<")) return true;
        // A brace after `)` opens a function's body.
        while (index < code.size() && !code[index].closes() && !code[index].isOneOf({",", ";"}) &&
               !(code[index].is("{") && code[index - 1].is(")")))
            index = (code[index].opens() ? closerOf(code, index) : index) + 1;
        if (!tokenAt(code, index++).is(",")) break;
    }
    return false;
}

/// The name of the template that takes the type from `begin` up to `end`, or null.
const Token* templateAround(Tokens code, size_t begin, size_t end) {
    constexpr size_t longestList = 24;
    if (!tokenAt(code, end).isOneOf({",", ">", ">>"})) return nullptr;
    size_t open = begin - 1;
    while (begin - open < longestList &&
           (tokenAt(code, open).isWord() || tokenAt(code, open).is(",")))
        --open;
    return tokenAt(code, open).is("<") ? &tokenAt(code, open - 1) : nullptr;
}

} // namespace

std::set<std::string> genericsNamedIn(std::span<const Tokens> host,
                                      std::span<const KernelText> kernels) {
    std::set<std::string> unnamed;
    for (const KernelText& kernel : kernels)
        if (kernel.isGeneric() && !kernel.body.empty()) unnamed.insert(kernel.name().text);
    std::set<std::string> named;
    for (const Tokens code : host)
        for (const Token& token : code) named.insert(unnamed.extract(unqualified(token.text)));
    return named;
}

std::vector<Tokens> findHostTypes(std::span<const Tokens> host,
                                  const std::set<std::string>& generics,
                                  const std::function<std::string(const Token&)>& typeNamedBy) {
    std::vector<Tokens> types;
    std::set<std::string> seen;
    for (const Tokens code : host) {
        for (size_t end = 0; end < code.size();) {
            const size_t begin = end;
            std::string name = readTypeWords(code, end);
            if (!builtinTypes().contains(name)) name = typeNamedBy(code[begin]);
            if (name.empty() || seen.contains(name)) continue;
            const Token* around = templateAround(code, begin, end);
            const std::string taker = around ? unqualified(around->text) : "";
            const bool isGiven = around && (builtinTypes().contains(name) || taker == "Stream" ||
                                            taker == "create" || generics.contains(taker));
            if (!isGiven && !declaresStream(code, end)) continue;
            seen.insert(name);
            const size_t first = tokenAt(code, begin - 1).is("struct") ? begin - 1 : begin;
            types.push_back(between(code, first, end));
        }
    }
    return types;
}

} // namespace brook::frontend
