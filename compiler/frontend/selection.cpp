#include "frontend/selection.h"

#include "frontend/builtin_names.h"
#include "frontend/host_types.h"
#include "frontend/limits.h"
#include "frontend/types.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace brook::frontend {
namespace {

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

std::vector<Tokens> hostCodeOf(Tokens tokens, const std::vector<KernelText>& kernels) {
    std::vector<Tokens> host;
    size_t begin = 0;
    for (const KernelText& kernel : kernels) {
        const size_t end = kernel.all.data() - tokens.data();
        host.push_back(between(tokens, begin, end));
        begin = end + kernel.all.size();
    }
    host.push_back(tokens.subspan(begin));
    return host;
}

class Declarations {
public:
    explicit Declarations(const std::vector<Tokens>& host) {
        for (const Tokens code : host) findDeclarations(code, all_);
        for (size_t index = 0; index < all_.size(); ++index)
            for (const std::string& name : namesDeclaredBy(all_[index]))
                byName_[name].push_back(index);
    }

    bool declares(const std::string& name) const { return byName_.contains(name); }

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

Selection select(Tokens tokens, Diagnostics& diagnostics) {
    Selection selection{findKernels(tokens, diagnostics), {}, {}};
    selection.streamOps = findStreamOps(tokens, diagnostics);
    const std::vector<Tokens> host = hostCodeOf(tokens, selection.kernels);
    const Declarations declarations(host);
    selection.genericsInUse = genericsNamedIn(host, selection.kernels);
    if (!selection.genericsInUse.empty())
        selection.hostTypes =
            findHostTypes(host, selection.genericsInUse,
                          [&](const std::string& name) { return declarations.declares(name); });

    std::vector<Tokens> texts = selection.hostTypes;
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
