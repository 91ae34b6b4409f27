#include "frontend/scan/selection.h"

#include "frontend/scan/builtin_names.h"
#include "frontend/scan/file_scope.h"
#include "frontend/scan/host_types.h"
#include "frontend/scan/types.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {
namespace {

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

/// Whether the token is a word that does not name a member.
bool isFreeWord(Tokens tokens, size_t index) {
    return tokens[index].isWord() && !tokenAt(tokens, index - 1).isOneOf({".", "->"});
}

Refusal refusalOf(const Token& word, const Lookup& lookup) {
    if (lookup.found.empty())
        return {concat("kernels cannot use ", quoted(word.text),
                       ", which is declared in no file that brcc reads")};
    const Entity& entity = *lookup.found[0];
    if (lookup.found.size() > 1)
        return {concat(quoted(word.text), " is ambiguous: it may be ", quoted(entity.name), " or ",
                       quoted(lookup.found[1]->name))};
    if (!entity.hostDeclaration) return {concat(quoted(entity.name), " is a namespace")};
    return {concat("kernels cannot use ", quoted(entity.name), ", which ", entity.whyUnusable),
            entity.hostDeclaration->location,
            entity.isHostFunction ? "to call it from kernels, write 'kernel' before it"
                                  : "it is declared here"};
}

class Selector {
public:
    Selector(Tokens tokens, Diagnostics& diagnostics)
        : tokens_(tokens), diagnostics_(diagnostics), result_{findKernels(tokens, diagnostics)},
          scope_(tokens, result_.kernels, diagnostics) {}

    Selection select() {
        dropRepeats(result_.kernels, diagnostics_);
        const std::vector<Tokens> host = hostCodeOf(tokens_, result_.kernels);
        for (const Tokens code : host) findUsesOfKernels(code);
        result_.genericsInUse = genericsNamedIn(host, result_.kernels);
        if (!result_.genericsInUse.empty())
            result_.hostTypes = findHostTypes(host, result_.genericsInUse,
                                              [&](const Token& word) { return typeNamedBy(word); });

        std::vector<Tokens> texts = result_.hostTypes;
        std::vector<Tokens> parameters;
        for (const KernelText& kernel : result_.kernels) {
            texts.push_back(kernel.all);
            if (!kernel.placement.isPrivate) parameters.push_back(kernel.parameters);
        }
        for (const size_t index : declarationsNamedBy(texts)) {
            result_.declarations.push_back(scope_.declarations()[index]);
            texts.push_back(scope_.declarations()[index].tokens);
        }
        for (const Tokens text : texts)
            for (size_t index = 0; index < text.size(); ++index)
                if (isFreeWord(text, index)) resolve(text[index]);
        for (const size_t index : declarationsNamedBy(parameters))
            if (const Tokens text = scope_.declarations()[index].tokens; standsAlone(text))
                result_.interfaceTypes += scope_.namespaceAt(text[0]).placement.around(spell(text));
        return std::move(result_);
    }

private:
    const Entity* usableNamedBy(const Token& word) const {
        const Lookup lookup = scope_.find(word);
        return lookup.found.size() == 1 && lookup.found[0]->isUsable() ? lookup.found[0] : nullptr;
    }

    std::string typeNamedBy(const Token& word) const {
        if (word.text.starts_with("std::") && builtinTypes().contains(unqualified(word.text)))
            return unqualified(word.text);
        const Entity* entity = word.isWord() ? usableNamedBy(word) : nullptr;
        return entity && !entity->isKernel ? entity->name : "";
    }

    /// The indices of the declarations that these tokens name, directly or indirectly.
    std::set<size_t> declarationsNamedBy(std::vector<Tokens> pending) const {
        std::set<size_t> needed;
        while (!pending.empty()) {
            const Tokens tokens = pending.back();
            pending.pop_back();
            for (size_t index = 0; index < tokens.size(); ++index) {
                const Entity* entity =
                    isFreeWord(tokens, index) ? usableNamedBy(tokens[index]) : nullptr;
                if (!entity) continue;
                for (const size_t number : entity->declarations)
                    if (needed.insert(number).second)
                        pending.push_back(scope_.declarations()[number].tokens);
            }
        }
        return needed;
    }

    std::optional<Resolution> resolutionOf(const Token& word) const {
        using Owner = Resolution::Owner;
        const std::string last = unqualified(word.text);
        const bool isQualified = last != word.text;
        if (isInStd(last) && (word.is("std::" + last) || word.is("::std::" + last)))
            return Resolution{last, Owner::Builtins};
        const Lookup lookup = scope_.find(word);
        const Entity* only = lookup.found.size() == 1 ? lookup.found[0] : nullptr;
        if (only && only->isUsable())
            return Resolution{only->name, isQualified ? Owner::File : Owner::Any, lookup.members};
        if (isBuiltinName(last) && (!isQualified || word.is("::" + last)) &&
            std::ranges::none_of(lookup.found, &Entity::isUsable)) {
            Resolution builtin{last, isQualified ? Owner::Builtins : Owner::Any};
            if (only && only->isHostFunction)
                builtin.hostFunction = only->hostDeclaration->location;
            return builtin;
        }
        // A qualified name that we do not know may be of a type that the kernel declares.
        if (lookup.found.empty() && !word.text.starts_with("std::")) return std::nullopt;
        // Clang sees no file-scope declaration of this name, so it finds a local one or none.
        return Resolution{.name = concat(isQualified ? "::::" : "::", word.text),
                          .refusal = refusalOf(word, lookup)};
    }

    void resolve(const Token& word) {
        if (auto resolution = resolutionOf(word))
            result_.resolutions.emplace(word.origin, std::move(*resolution));
    }

    /// Whether a declaration would compile in a header that has only what it needs of the main
    /// file.
    bool standsAlone(Tokens declaration) const {
        const auto isAtHand = [&](Tokens text) {
            for (size_t index = 0; index < text.size(); ++index) {
                const auto found = result_.resolutions.find(text[index].origin);
                // Without `(` after it, the word is taken for a member's own name.
                if (found != result_.resolutions.end() && found->second.refusal &&
                    (tokenAt(text, index + 1).is("(") || text[index].text.starts_with("std::")))
                    return false;
            }
            return text[0].isInMainFile;
        };
        return std::ranges::all_of(declarationsNamedBy({declaration}), [&](size_t needed) {
            return isAtHand(scope_.declarations()[needed].tokens);
        });
    }

    /// The header has none of the file's `using`, so a name that relies on one is spelled in full.
    std::string spellWord(const Token& word) const {
        const auto found = result_.resolutions.find(word.origin);
        if (found == result_.resolutions.end() || found->second.refusal) return word.text;
        const Resolution& meaning = found->second;
        if (meaning.owner == Resolution::Owner::Builtins && builtinTypes().contains(meaning.name))
            return meaning.name;
        const std::string prefix =
            meaning.name.substr(0, meaning.name.size() - unqualified(meaning.name).size());
        if (meaning.owner != Resolution::Owner::File &&
            scope_.namespaceAt(word).prefix.starts_with(prefix))
            return word.text;
        return concat("::", meaning.name, join(meaning.members, "", [](const std::string& each) {
                          return "::" + each;
                      }));
    }

    std::string spell(Tokens declaration) const {
        std::string text;
        for (size_t index = 0; index < declaration.size();) {
            const size_t first = index;
            const std::string type = readTypeWords(declaration, index);
            // C++ has its own integer types, but no `unsigned int4`.
            const bool isVector = index > first + 1 && builtinTypes().contains(type) &&
                                  builtinTypes().at(type).components > 1;
            append(text, text.empty() ? "" : " ",
                   isVector ? type
                            : join(between(declaration, first, index), " ",
                                   [&](const Token& token) { return spellWord(token); }));
        }
        const int packing = declaration.back().packing;
        if (packing == 0) return text + " ;\n";
        return concat("#pragma pack(push, ", packing, ")\n", text, " ;\n#pragma pack(pop)\n");
    }

    void findUsesOfKernels(Tokens code) {
        for (size_t index = 0; index < code.size(); ++index) {
            const Token& word = code[index];
            if (!isFreeWord(code, index) || !tokenAt(code, index + 1).is("(")) continue;
            const Entity* callee = usableNamedBy(word);
            const Token& before = tokenAt(code, index - 1);
            const bool isDeclared = before.isWord() && !before.isOneOf({"return", "else", "do"});
            if (callee && callee->isKernel && !callee->hostDeclaration && !isDeclared)
                result_.hostCalls.emplace(callee->name, word.location);
            if (!word.isOneOf({"streamGatherOp", "streamScatterOp"})) continue;
            const size_t last = closerOf(code, index + 1) - 1;
            if (const Entity* op = usableNamedBy(code[last])) result_.streamOps.insert(op->name);
            if (word.is("streamScatterOp"))
                diagnostics_.warning(word.location,
                                     "streamScatterOp gathers, as it did in BrookGPU; to scatter, "
                                     "give a kernel an array such as 'out float s[]'");
        }
    }

    Tokens tokens_;
    Diagnostics& diagnostics_;
    Selection result_;
    FileScope scope_;
};

} // namespace

Selection select(Tokens tokens, Diagnostics& diagnostics) {
    return Selector(tokens, diagnostics).select();
}

} // namespace brook::frontend
