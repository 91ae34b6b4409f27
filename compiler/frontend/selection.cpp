#include "frontend/selection.h"

#include "frontend/builtin_names.h"
#include "frontend/limits.h"
#include "frontend/types.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace brook::frontend {
namespace {

bool isQualifier(const Token& token) { return token.isOneOf({"kernel", "reduce"}); }
bool isLinkage(const Token& token) { return token.isOneOf({"static", "inline", "extern"}); }

Tokens between(Tokens tokens, size_t begin, size_t end) {
    return tokens.subspan(begin, end - begin);
}

class KernelFinder {
public:
    KernelFinder(Tokens tokens, Diagnostics& diagnostics)
        : tokens_(tokens), diagnostics_(diagnostics) {}

    std::vector<KernelText> find() {
        std::vector<KernelText> kernels;
        while (next_ < tokens_.size()) {
            if (tokens_[next_].is("Attribute") && tokenAt(tokens_, next_ + 1).is("["))
                attribute_ = next_;
            if (const auto head = kernelHeadAt(tokens_, next_))
                kernels.push_back(read(*head));
            else
                ++next_;
        }
        return kernels;
    }

private:
    KernelText read(Tokens head) {
        size_t begin = head.data() - tokens_.data();
        KernelText kernel{head, {}, {}, {}};
        next_ = begin + head.size();
        try {
            if (attribute_ && closerOf(tokens_, *attribute_ + 1) + 1 == begin) {
                const Tokens inside = between(tokens_, *attribute_ + 2, begin - 1);
                begin = *attribute_;
                if (!tokenAt(inside, 0).is("GroupSize") || !tokenAt(inside, 1).is("(") ||
                    closerOf(inside, 1) + 1 != inside.size())
                    diagnostics_.fail(tokens_[begin].location,
                                      "the only attribute is GroupSize(x, 1, 1)");
                kernel.groupSize = inside.subspan(1);
            }
            const Tokens list = readBrackets();
            kernel.parameters = between(list, 1, list.size() - 1);
            if (tokenAt(tokens_, next_).is("{"))
                kernel.body = readBrackets();
            else if (tokenAt(tokens_, next_).is(";"))
                ++next_;
            else
                diagnostics_.fail(list.back().location,
                                  "expected '{' after the kernel's parameters");
        } catch (const Abandoned&) {
            kernel.isParsed = false;
        }
        kernel.all = between(tokens_, begin, next_);
        return kernel;
    }

    /// Also keeps Clang's recursive parser within its stack.
    Tokens readBrackets() {
        const size_t begin = next_;
        std::vector<const Token*> open;
        size_t sinceStatement = 0;
        size_t elses = 0;
        do {
            const Token& token = tokenAt(tokens_, next_);
            if (token.kind == Token::Kind::End || kernelHeadAt(tokens_, next_))
                diagnostics_.fail(open.back()->location,
                                  concat(quoted(open.back()->text), " is never closed"));
            ++next_;
            if (token.opens()) open.push_back(&token);
            if (token.closes()) close(open, token);
            const bool isListed =
                token.is(",") && open.back()->is("{") && !tokenAt(tokens_, begin).is("(");
            sinceStatement = token.isOneOf({";", "{", "}"}) || (isListed && open.size() > 1)
                                 ? 0
                                 : sinceStatement + 1;
            elses += token.is("else") ? 1 : 0;
            requireAtMost(open.size(), limits::nesting, token, "brackets may nest at most ",
                          " deep");
            requireAtMost(sinceStatement, limits::tokensInExpression, token,
                          "a statement may have at most ", " tokens");
            requireAtMost(elses, limits::elsesInKernel, token, "a kernel may have at most ",
                          " else branches");
        } while (!open.empty());
        return between(tokens_, begin, next_);
    }

    void close(std::vector<const Token*>& open, const Token& closer) {
        const std::string expected = open.back()->is("(") ? ")" : open.back()->is("[") ? "]" : "}";
        if (!closer.is(expected)) {
            diagnostics_.error(closer.location, concat("expected ", quoted(expected)));
            diagnostics_.note(open.back()->location,
                              concat("to match this ", quoted(open.back()->text)));
            throw Abandoned{};
        }
        open.pop_back();
    }

    void requireAtMost(size_t count, size_t limit, const Token& token, std::string_view before,
                       std::string_view after) {
        if (count > limit) diagnostics_.fail(token.location, concat(before, limit, after));
    }

    Tokens tokens_;
    Diagnostics& diagnostics_;
    size_t next_ = 0;
    std::optional<size_t> attribute_; ///< Where the last one started.
};

/// Leaves one of each name: the definition, or else a prototype.
void dropRepeats(std::vector<KernelText>& kernels, Diagnostics& diagnostics) {
    std::map<std::string, KernelText*> chosen;
    for (KernelText& kernel : kernels) {
        if (!kernel.isParsed) continue;
        KernelText*& earlier = chosen[kernel.name().text];
        if (!earlier || earlier->body.empty()) {
            if (earlier) earlier->isParsed = false;
            earlier = &kernel;
            continue;
        }
        kernel.isParsed = false;
        if (kernel.body.empty()) continue;
        diagnostics.error(kernel.name().location,
                          concat("redefinition of kernel ", quoted(kernel.name().text)));
        diagnostics.note(earlier->name().location, "previous definition is here");
    }
}

/// Whether a host declaration is of a type or a constant, in C.
bool mayServeKernels(Tokens tokens) {
    const auto equals = std::ranges::find(tokens, "=", &Token::text);
    const bool isConstant =
        equals != tokens.end() && std::any_of(tokens.begin(), equals, [](const Token& token) {
            return token.isOneOf({"const", "constexpr"});
        });
    return (isConstant || tokens[0].isOneOf({"typedef", "struct", "enum", "union"})) &&
           std::ranges::none_of(tokens, [](const Token& token) {
               return token.kind == Token::Kind::String || token.isOneOf({"::", "template"});
           });
}

void findDeclarations(Tokens host, std::vector<Tokens>& declarations) {
    size_t begin = 0;
    for (size_t index = 0; index < host.size(); ++index) {
        const Token& token = host[index];
        const Token& previous = tokenAt(host, index - 1);
        const bool opensScope =
            token.is("{") && (previous.kind == Token::Kind::String || host[begin].is("namespace"));
        if (token.is(";") && mayServeKernels(between(host, begin, index + 1)))
            declarations.push_back(between(host, begin, index + 1));
        if (token.opens() && !opensScope) index = closerOf(host, index);
        const bool endsFunction = token.is("{") && previous.isOneOf({")", "const", "noexcept"});
        if (opensScope || endsFunction || token.isOneOf({";", "}"})) begin = index + 1;
    }
}

std::vector<std::string> namesDeclaredBy(Tokens tokens) {
    std::vector<std::string> names;
    const bool isEnum = std::ranges::find(tokens, "enum", &Token::text) != tokens.end();
    int depth = 0;
    bool isInInitializer = false;
    for (size_t index = 0; index < tokens.size(); ++index) {
        const Token& token = tokens[index];
        depth += token.opens() ? 1 : token.closes() ? -1 : 0;
        if (depth == 0 && token.isOneOf({"=", ","})) isInInitializer = token.is("=");
        const bool isDeclarator = depth == 0 && !isInInitializer &&
                                  tokenAt(tokens, index + 1).isOneOf({";", ",", "=", "[", "{"});
        const bool isEnumerator = isEnum && tokenAt(tokens, index - 1).isOneOf({"{", ","});
        const bool isTag =
            tokenAt(tokens, index - 1).is("struct") && tokenAt(tokens, index + 1).is("{");
        if (token.isWord() && !token.isOneOf({"struct", "enum", "union"}) &&
            (isDeclarator || isEnumerator || isTag))
            names.push_back(token.text);
    }
    return names;
}

class Declarations {
public:
    Declarations(Tokens tokens, const std::vector<KernelText>& kernels) {
        size_t begin = 0;
        for (const KernelText& kernel : kernels) {
            const size_t end = kernel.all.data() - tokens.data();
            findDeclarations(between(tokens, begin, end), all_);
            begin = end + kernel.all.size();
        }
        findDeclarations(tokens.subspan(begin), all_);
        for (size_t index = 0; index < all_.size(); ++index)
            for (const std::string& name : namesDeclaredBy(all_[index]))
                byName_[name].push_back(index);
    }

    /// Directly or not, in the order of the file.
    std::vector<Tokens> namedBy(std::vector<Tokens> pending) const {
        std::set<size_t> needed;
        while (!pending.empty()) {
            const Tokens tokens = pending.back();
            pending.pop_back();
            for (const Token& token : tokens) {
                const auto found = byName_.find(token.text);
                if (found == byName_.end()) continue;
                for (const size_t index : found->second)
                    if (needed.insert(index).second) pending.push_back(all_[index]);
            }
        }
        std::vector<Tokens> declarations;
        for (const size_t index : needed) declarations.push_back(all_[index]);
        return declarations;
    }

private:
    std::vector<Tokens> all_;
    std::map<std::string, std::vector<size_t>> byName_;
};

std::set<std::string> findStreamOps(Tokens tokens, Diagnostics& diagnostics) {
    std::set<std::string> names;
    for (size_t index = 0; index < tokens.size(); ++index) {
        if (!tokens[index].isOneOf({"streamGatherOp", "streamScatterOp"}) ||
            !tokenAt(tokens, index + 1).is("("))
            continue;
        names.insert(tokenAt(tokens, closerOf(tokens, index + 1) - 1).text);
        if (tokens[index].is("streamScatterOp"))
            diagnostics.warning(tokens[index].location,
                                "streamScatterOp gathers, as it did in BrookGPU; to scatter, give "
                                "a kernel an array such as 'out float s[]'");
    }
    return names;
}

} // namespace

std::optional<Tokens> kernelHeadAt(Tokens tokens, size_t index) {
    if (!isQualifier(tokens[index])) return std::nullopt;
    size_t begin = index;
    const auto mayPrecede = [](const Token& token) {
        return isLinkage(token) || token.is("void") || builtinTypes().contains(token.text);
    };
    while (mayPrecede(tokenAt(tokens, begin - 1))) --begin;
    constexpr size_t longestHead = 12;
    size_t end = begin;
    int words = 0;
    for (; end - begin < longestHead &&
           (tokenAt(tokens, end).isWord() || tokenAt(tokens, end).is("*"));
         ++end)
        words +=
            tokens[end].isWord() && !isQualifier(tokens[end]) && !isLinkage(tokens[end]) ? 1 : 0;
    if (words < 2 || !tokens[end - 1].isWord() || isQualifier(tokens[end - 1]) ||
        !tokenAt(tokens, end).is("("))
        return std::nullopt;
    return between(tokens, begin, end);
}

Selection select(Tokens tokens, Diagnostics& diagnostics) {
    Selection selection{KernelFinder(tokens, diagnostics).find(), {}, {}};
    dropRepeats(selection.kernels, diagnostics);
    selection.streamOps = findStreamOps(tokens, diagnostics);
    const Declarations declarations(tokens, selection.kernels);
    std::vector<Tokens> texts;
    std::vector<Tokens> parameters;
    for (const KernelText& kernel : selection.kernels) {
        texts.push_back(kernel.all);
        parameters.push_back(kernel.parameters);
    }
    selection.declarations = declarations.namedBy(texts);
    for (const Tokens declaration : declarations.namedBy(parameters))
        if (std::ranges::all_of(declarations.namedBy({declaration}),
                                [](Tokens needed) { return needed[0].isInMainFile; }))
            selection.interface.push_back(declaration);
    return selection;
}

} // namespace brook::frontend
