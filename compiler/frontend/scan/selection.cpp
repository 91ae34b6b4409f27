#include "frontend/scan/selection.h"

#include "frontend/scan/builtin_names.h"
#include "frontend/scan/file_scope.h"
#include "frontend/scan/host_types.h"
#include "frontend/scan/local_constants.h"
#include "frontend/scan/types.h"
#include "ir/builtins.h"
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

/// Without their namespaces.
std::set<std::string> namesCalledIn(Tokens tokens) {
    std::set<std::string> names;
    for (size_t index = 0; index < tokens.size(); ++index)
        if (isFreeWord(tokens, index) && tokenAt(tokens, index + 1).isOneOf({"(", "<"}) &&
            !tokenAt(tokens, index + 2).is(">"))
            names.insert(unqualified(tokens[index].text));
    return names;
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
            entity.hostDeclaration->location, "it is declared here"};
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
        for (const Tokens code : host) findArgumentsOfGenerics(code, texts);
        std::vector<Tokens> parameters;
        for (const KernelText& kernel : result_.kernels) {
            texts.push_back(kernel.all);
            if (!kernel.placement.isPrivate) parameters.push_back(kernel.parameters);
        }
        selectWhatIsNamedBy(texts);
        for (const Tokens text : texts)
            for (size_t index = 0; index < text.size(); ++index)
                if (isFreeWord(text, index))
                    resolve(text[index]);
                else if (text[index].kind == Token::Kind::Punctuator)
                    resolveOperator(text[index]);
        for (const size_t index : declarationsNamedBy(parameters))
            if (const Tokens text = scope_.declarations()[index].tokens; standsAlone(text))
                result_.interfaceTypes += scope_.namespaceAt(text[0]).placement.around(spell(text));
        return std::move(result_);
    }

private:
    const Entity* usableNamedBy(const Token& word) const {
        const Lookup lookup = scope_.find(word);
        const Entity* only = lookup.found.size() == 1 ? lookup.found[0] : nullptr;
        return only && only->isUsable() && !scope_.specializationOf(*only) ? only : nullptr;
    }

    std::string typeNamedBy(const Token& word) const {
        if (word.text.starts_with("std::") && builtinTypes().contains(unqualified(word.text)))
            return unqualified(word.text);
        const Entity* entity = word.isWord() ? usableNamedBy(word) : nullptr;
        return entity && !entity->isKernel ? entity->name : "";
    }

    /// The indices of the declarations that these tokens name, directly or indirectly.
    std::set<size_t> declarationsNamedBy(std::vector<Tokens> pending,
                                         const std::set<size_t>& except = {}) const {
        std::set<size_t> needed;
        while (!pending.empty()) {
            const Tokens tokens = pending.back();
            pending.pop_back();
            for (size_t index = 0; index < tokens.size(); ++index) {
                const Entity* entity =
                    isFreeWord(tokens, index) ? usableNamedBy(tokens[index]) : nullptr;
                if (!entity) continue;
                for (const size_t number : entity->declarations)
                    if (!except.contains(number) && needed.insert(number).second)
                        pending.push_back(scope_.declarations()[number].tokens);
            }
        }
        return needed;
    }

    /// Adds the texts of all that it selects.
    void selectWhatIsNamedBy(std::vector<Tokens>& texts) {
        std::set<size_t> needed;
        const auto add = [&](const FunctionText& function) {
            if (function.isFriend) friends_.insert(function.name);
            if (result_.functions.emplace(function.nameToken, function).second)
                texts.push_back(function.all);
        };
        for (size_t done = 0; done < texts.size();) {
            const std::vector<Tokens> fresh(texts.begin() + static_cast<ptrdiff_t>(done),
                                            texts.end());
            done = texts.size();
            for (const size_t index : declarationsNamedBy(fresh, needed)) {
                needed.insert(index);
                texts.push_back(scope_.declarations()[index].tokens);
                std::ranges::for_each(scope_.declarations()[index].functions, add);
            }
            for (const Tokens text : fresh)
                for (const std::string& name : namesCalledIn(text))
                    for (const Token* function : scope_.functionsNamed(name))
                        add(scope_.functions().at(function));
            if (done < texts.size()) continue;
            for (const auto& [name, function] : scope_.functions())
                if (function.isOperator() && mayBeUsed(function, needed)) add(function);
        }
        for (const size_t index : needed)
            result_.declarations.push_back(scope_.declarations()[index]);
    }

    /// Whether an operator may take the selected types, or the vectors of a selected function.
    bool mayBeUsed(const FunctionText& function, const std::set<size_t>& selected) const {
        const std::set<size_t> named = declarationsNamedBy({function.parameters});
        if (named.empty())
            return !result_.functions.empty() || (!function.templates.empty() && !selected.empty());
        return std::ranges::any_of(named, [&](size_t each) { return selected.contains(each); });
    }

    /// The functions that the word, or the symbol of an operator, may call.
    Resolution withFunctions(Resolution meaning, const Token& word, const Lookup& lookup) const {
        meaning.use = &word;
        const auto isSelected = [&](const Token* name) { return result_.functions.contains(name); };
        for (const Entity* entity : lookup.found)
            std::ranges::copy_if(entity->functions, std::back_inserter(meaning.visible),
                                 isSelected);
        // As in C++, a later overload does not count, unless there is no earlier one.
        const auto isLater = [&](const Token* name) { return name > &word; };
        if (!std::ranges::all_of(meaning.visible, isLater)) std::erase_if(meaning.visible, isLater);
        std::ranges::copy_if(
            scope_.functionsNamed(word.isWord() ? unqualified(word.text) : meaning.name),
            std::back_inserter(meaning.namesakes), isSelected);
        return meaning;
    }

    std::optional<Resolution> resolutionOf(const Token& word) const {
        using Owner = Resolution::Owner;
        const std::string last = unqualified(word.text);
        const bool isQualified = last != word.text;
        const auto isIn = [&](const std::string& space) {
            return word.isOneOf({space + last, concat("::", space, last)});
        };
        if ((isInStd(last) && isIn("std::")) || (isBuiltinName(last) && isIn("brook::math::")))
            return Resolution{last, Owner::Builtins};
        const Lookup lookup = scope_.find(word);
        // Clang sees no file-scope declaration of this name, so it finds a local one or none.
        const std::string apart = concat(isQualified ? "::::" : "::", word.text);
        for (const Entity* entity : lookup.found)
            if (const Token* special = scope_.specializationOf(*entity))
                return Resolution{
                    .name = apart,
                    .refusal = Refusal{
                        concat("kernels cannot use ", quoted(entity->name),
                               ", which has a specialization; use 'if constexpr' or an overload"),
                        special->location, "it is specialized here"}};
        if (const Entity* only = usableNamedBy(word))
            return withFunctions({.name = only->name,
                                  .owner = isQualified ? Owner::File : Owner::Any,
                                  .members = lookup.members,
                                  .isTemplate = only->isTemplate},
                                 word, lookup);
        if (isBuiltinName(last) && (!isQualified || word.is("::" + last)) &&
            std::ranges::none_of(lookup.found, &Entity::isUsable))
            return withFunctions({last, isQualified ? Owner::Builtins : Owner::Any}, word, lookup);
        Resolution functions = withFunctions({.name = apart, .isFunction = true}, word, lookup);
        const bool isFoundByArguments =
            !isQualified && (!functions.namesakes.empty() || friends_.contains(last));
        if (lookup.found.empty() ? isFoundByArguments
                                 : std::ranges::all_of(lookup.found, &Entity::isHostFunction))
            return functions;
        // A qualified name that we do not know may be of a type that the kernel declares.
        if (lookup.found.empty() && !word.text.starts_with("std::")) return std::nullopt;
        return Resolution{.name = apart, .refusal = refusalOf(word, lookup)};
    }

    void resolve(const Token& word) {
        if (auto resolution = resolutionOf(word))
            result_.resolutions.emplace(word.origin, std::move(*resolution));
    }

    void resolveOperator(const Token& symbol) {
        const std::string name = "operator" + symbol.text;
        if (scope_.functionsNamed(name).empty()) return;
        Resolution meaning = withFunctions({name}, symbol, scope_.findOperator(symbol));
        if (!meaning.namesakes.empty())
            result_.operators.emplace(symbol.location, std::move(meaning));
    }

    bool isMemberFunction(const std::string& name) const {
        return std::ranges::any_of(result_.functions, [&](const auto& each) {
            return each.second.owner && each.second.name == name;
        });
    }

    /// Whether a declaration would compile in a header that has only what it needs of the main
    /// file.
    bool standsAlone(Tokens declaration) const {
        const auto isAtHand = [&](Tokens text) {
            for (size_t index = 0; index < text.size(); ++index) {
                const auto found = result_.resolutions.find(text[index].origin);
                if (found == result_.resolutions.end()) continue;
                const Resolution& meaning = found->second;
                const bool isOfTheFile = meaning.refusal || !meaning.visible.empty();
                const bool isOnlyInKernels = ir::builtinSpelled(text[index].text) &&
                                             !isInStd(text[index].text) &&
                                             !isMemberFunction(text[index].text);
                // Without `(` after it, the word is taken for a member's own name.
                if ((isOfTheFile || isOnlyInKernels) &&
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
        if (found == result_.resolutions.end() || found->second.refusal || found->second.isFunction)
            return word.text;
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

    /// Takes a list only if the file's own declarations give all of it. Adds its parts to `texts`.
    void findArgumentsOfGenerics(Tokens code, std::vector<Tokens>& texts) {
        const auto isOfFile = [&](const Token& name) {
            const Entity* entity = usableNamedBy(name);
            return entity && entity->first == &name;
        };
        const auto isKnown = [&](const Token& token) {
            if (token.kind == Token::Kind::String) return false;
            return !token.isWord() || builtinTypes().contains(token.text) ||
                   token.isOneOf({"true", "false", "signed", "unsigned"}) ||
                   !typeNamedBy(token).empty();
        };
        for (size_t index = 0; index + 1 < code.size(); ++index) {
            if (!code[index + 1].is("<") ||
                !result_.genericsInUse.contains(unqualified(code[index].text)))
                continue;
            const size_t end = skipAngles(code, index + 1);
            if (end < index + 4 || !code[end - 1].isOneOf({">", ">>"}) ||
                !tokenAt(code, end).is("("))
                continue;
            Expansion arguments = withLocalConstants(code, index + 2, end - 1, isOfFile);
            if (!std::ranges::all_of(arguments.parts, [&](Tokens part) {
                    return std::ranges::all_of(part, isKnown);
                }))
                continue;
            closeInnerList(arguments.tokens, code[end - 1]);
            std::ranges::copy(arguments.parts, std::back_inserter(texts));
            result_.hostArguments[&code[index]] = std::move(arguments.tokens);
        }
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
    std::set<std::string> friends_; ///< The names of the selected ones.
};

} // namespace

Selection select(Tokens tokens, Diagnostics& diagnostics) {
    return Selector(tokens, diagnostics).select();
}

} // namespace brook::frontend
