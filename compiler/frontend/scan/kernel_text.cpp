#include "frontend/scan/kernel_text.h"

#include "frontend/scan/builtin_names.h"
#include "frontend/scan/function_text.h"
#include "frontend/scan/limits.h"
#include "frontend/scan/types.h"
#include "support/text.h"

#include <algorithm>
#include <set>
#include <utility>

namespace brook::frontend {
namespace {

bool isQualifier(const Token& token) { return token.isOneOf({"kernel", "reduce"}); }
bool isLinkage(const Token& token) { return token.isOneOf({"static", "inline", "extern"}); }

/// Skips a list such as `<float, unsigned int>` or `<Vec<2 * N>>`, if there is one at `open`.
size_t endOfTypes(Tokens tokens, size_t open) {
    constexpr size_t longestList = 256;
    if (!tokenAt(tokens, open).is("<")) return open;
    const size_t length =
        skipAngles(tokens.subspan(open, std::min(longestList, tokens.size() - open)), 0);
    return length > 1 ? open + length : open;
}

/// Whether only kernels can call it, since it has no stream or array to write.
bool isSubKernel(const KernelText& kernel) {
    const auto has = [](Tokens tokens, std::string_view text) {
        return std::ranges::count(tokens, text, &Token::text) > 0;
    };
    const auto isForTheHost = [&](Tokens parameter) {
        return has(parameter, "reduce") || parameter.back().is(">") ||
               (has(parameter, "out") && has(parameter, "["));
    };
    const std::vector<Tokens> parameters = splitAtCommas(kernel.parameters);
    return !has(kernel.head, "void") || std::ranges::none_of(parameters, [&](Tokens each) {
        return !each.empty() && isForTheHost(each);
    });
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
            if (tokens_[next_].is("template")) template_ = next_;
            if (tokens_[next_].is("kernel") && tokenAt(tokens_, next_ + 1).isWord() &&
                tokenAt(tokens_, next_ + 2).is("operator") && !tokenAt(tokens_, next_ + 3).is("("))
                diagnostics_.error(tokens_[next_].location,
                                   "an operator is a plain function, which kernels can call; "
                                   "remove this 'kernel'");
            if (const auto head = kernelHeadAt(tokens_, next_)) {
                kernels.push_back(read(*head));
                forgetWhatWasRead();
            } else {
                ++next_;
            }
        }
        return kernels;
    }

private:
    /// Keeps the next kernel from reaching back into this one.
    void forgetWhatWasRead() {
        tokens_ = tokens_.subspan(std::exchange(next_, 0));
        attribute_ = template_ = std::nullopt;
    }

    /// Takes in an attribute that ends just before `begin`.
    void readAttribute(size_t& begin, KernelText& kernel) {
        if (!attribute_ || closerOf(tokens_, *attribute_ + 1) + 1 != begin) return;
        const Tokens inside = between(tokens_, *attribute_ + 2, begin - 1);
        begin = *attribute_;
        if (!tokenAt(inside, 0).is("GroupSize") || !tokenAt(inside, 1).is("(") ||
            closerOf(inside, 1) + 1 != inside.size())
            diagnostics_.fail(tokens_[begin].location, "the only attribute is GroupSize(x, y, z)");
        kernel.groupSize = inside.subspan(1);
    }

    /// The same for `template <...>`.
    void readTemplate(size_t& begin, KernelText& kernel) {
        if (!template_ || !tokenAt(tokens_, begin - 1).isOneOf({">", "template"}) ||
            endOfTypes(tokens_, *template_ + 1) != begin)
            return;
        kernel.isInstantiation = *template_ + 1 == begin;
        const size_t end = std::exchange(begin, *template_) - 1;
        if (kernel.isInstantiation) return;
        kernel.types = between(tokens_, begin + 2, end);
        const std::vector<Tokens> parameters = splitAtCommas(kernel.types);
        const auto isNamed = [](Tokens each) {
            return each.size() > 1 && std::ranges::all_of(each, &Token::isWord);
        };
        if (parameters.empty() || !std::ranges::all_of(parameters, isNamed))
            diagnostics_.fail(tokens_[begin].location,
                              "a generic kernel takes types and integers with no defaults, as in "
                              "'template <typename T, int N>'");
    }

    void readTypeArguments(KernelText& kernel) {
        const size_t open = std::exchange(next_, endOfTypes(tokens_, next_));
        if (next_ == open) return;
        if (!kernel.isInstantiation)
            diagnostics_.fail(tokens_[open].location,
                              "only an instantiation, as in 'template kernel void f<float>(...);', "
                              "has types after its name");
        kernel.types = between(tokens_, open + 1, next_ - 1);
    }

    KernelText read(Tokens head) {
        size_t begin = head.data() - tokens_.data();
        KernelText kernel{head, {}, {}, {}};
        next_ = begin + head.size();
        try {
            readAttribute(begin, kernel);
            readTemplate(begin, kernel);
            readAttribute(begin, kernel);
            readTypeArguments(kernel);
            const Tokens list = readBrackets();
            kernel.parameters = between(list, 1, list.size() - 1);
            if (tokenAt(tokens_, next_).is("{") && !kernel.isInstantiation)
                kernel.body = readBrackets();
            else if (tokenAt(tokens_, next_).is(";"))
                ++next_;
            else
                diagnostics_.fail(list.back().location,
                                  concat("expected '", kernel.isInstantiation ? ';' : '{',
                                         "' after the kernel's parameters"));
        } catch (const Abandoned&) {
            kernel.isParsed = false;
        }
        kernel.all = between(tokens_, begin, next_);
        return kernel;
    }

    /// Reads a pair of brackets. Its limits keep Clang's recursive parser within its stack.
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
    // Where the latest attribute and the latest template head started.
    std::optional<size_t> attribute_;
    std::optional<size_t> template_;
};

} // namespace

void dropRepeats(std::vector<KernelText>& kernels, Diagnostics& diagnostics) {
    std::map<std::string, KernelText*> chosen;
    for (KernelText& kernel : kernels) {
        if (!kernel.isParsed || kernel.isInstantiation) continue;
        KernelText*& earlier = chosen[kernel.qualifiedName];
        if (earlier) kernel.placement.isPrivate |= earlier->placement.isPrivate;
        if (!earlier || earlier->body.empty()) {
            if (earlier) earlier->isParsed = false;
            earlier = &kernel;
            continue;
        }
        if (!kernel.body.empty() && (isSubKernel(kernel) || isSubKernel(*earlier))) {
            if (!isSubKernel(kernel)) earlier = &kernel;
            continue;
        }
        kernel.isParsed = false;
        if (kernel.body.empty()) continue;
        diagnostics.error(kernel.name().location,
                          concat("redefinition of kernel ", quoted(kernel.name().text)));
        diagnostics.note(earlier->name().location, "previous definition is here");
    }
}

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
    for (size_t count = 0;
         count < longestHead && (tokenAt(tokens, end).isWord() || tokenAt(tokens, end).is("*"));
         ++count) {
        const Token& token = tokens[end++];
        words += token.isWord() && !isQualifier(token) && !isLinkage(token) ? 1 : 0;
        // The type that it returns may be a template's.
        const size_t afterTypes = endOfTypes(tokens, end);
        if (words == 1 && !isQualifier(token) && tokenAt(tokens, afterTypes).isWord())
            end = afterTypes;
    }
    if (words < 2 || !tokens[end - 1].isWord() || isQualifier(tokens[end - 1]) ||
        !tokenAt(tokens, endOfTypes(tokens, end)).is("("))
        return std::nullopt;
    return between(tokens, begin, end);
}

std::vector<KernelText> findKernels(Tokens tokens, Diagnostics& diagnostics) {
    return KernelFinder(tokens, diagnostics).find();
}

} // namespace brook::frontend
