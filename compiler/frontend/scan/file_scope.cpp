#include "frontend/scan/file_scope.h"

#include "frontend/scan/builtin_names.h"
#include "frontend/scan/limits.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {

FileScope::FileScope(Tokens tokens, std::span<KernelText> kernels, Diagnostics& diagnostics)
    : tokens_(tokens), diagnostics_(diagnostics) {
    size_t next = 0;
    for (KernelText& kernel : kernels) {
        const size_t begin = kernel.all.data() - tokens.data();
        while (next < begin) next = readStatement(next, begin);
        if (next > begin && !kernel.body.empty())
            diagnostics.error(kernel.name().location,
                              "a kernel cannot stand inside a function or a class");
        declare(kernel);
        next = std::max(next, begin + kernel.all.size());
    }
    while (next < tokens.size()) next = readStatement(next, tokens.size());
}

/// Returns the index of the next statement. `limit` is where the next kernel starts.
size_t FileScope::readStatement(size_t begin, size_t limit) {
    const Token& first = tokens_[begin];
    const Token& second = tokenAt(tokens_, begin + 1);
    if (first.is("}")) {
        if (open_.size() > 1) open_.pop_back();
        namespaceFrom_[&first] = open_.back();
        return begin + 1;
    }
    if (first.is("extern") && second.kind == Token::Kind::String &&
        tokenAt(tokens_, begin + 2).is("{")) {
        open_.push_back(open_.back());
        return begin + 3;
    }
    if (first.is("namespace") || (first.is("inline") && second.is("namespace")))
        return std::min(openNamespace(begin), limit);

    size_t end = endOfDeclaration(tokens_.first(limit), begin);
    if (end > limit) end = endOfDeclaration(tokens_, begin);
    // A macro of a header that brcc did not find may hold the closing brace.
    if (end > tokens_.size()) return limit;
    const Tokens statement = between(tokens_, begin, end);
    if (first.is("using") && !tokenAt(statement, 2).is("="))
        readUsing(statement, *open_.back(), first);
    else
        declare(statement);
    return end;
}

size_t FileScope::openNamespace(size_t index) {
    const bool isInline = tokens_[index].is("inline");
    const Token& keyword = tokens_[index];
    index = skipAttributes(tokens_, index + (isInline ? 2 : 1));
    const Token& name = tokenAt(tokens_, index);
    if (tokenAt(tokens_, index + 1).is("=")) {
        const Lookup target =
            namespaces_.find(tokenAt(tokens_, index + 2).text, *open_.back(), &name);
        if (target.found.size() == 1)
            open_.back()->declare(name.text, name).inner = target.found[0]->inner;
        return index + 3;
    }
    while (index < tokens_.size() && !tokens_[index].isOneOf({"{", ";"})) ++index;
    if (!tokenAt(tokens_, index).is("{")) return index;
    Namespace* inner = open_.back();
    for (const std::string& part : partsOf(name.isWord() ? name.text : "")) {
        if (std::ssize(inner->placement.namespaces) == limits::nesting) {
            diagnostics_.error(keyword.location,
                               concat("namespaces may nest at most ", limits::nesting, " deep"));
            break;
        }
        inner = &namespaces_.open(*inner, part, isInline, keyword);
    }
    open_.push_back(inner);
    namespaceFrom_[&tokens_[index]] = inner;
    return index + 1;
}

void FileScope::readUsing(Tokens statement, Namespace& scope, const Token& effectiveFrom) {
    const bool isDirective = tokenAt(statement, 1).is("namespace");
    for (const Token& name : statement.subspan(isDirective ? 2 : 1)) {
        if (!name.isWord()) continue;
        const bool isOperator = unqualified(name.text) == "operator" && &name != &statement.back();
        const std::string text = isOperator ? name.text + (&name)[1].text : name.text;
        const Lookup lookup = namespaces_.find(text, scope, &name);
        if (!lookup.members.empty()) continue;
        for (const Entity* target : lookup.found) {
            if (!isDirective)
                scope.usingDeclarations.insert({unqualified(text), {&effectiveFrom, target}});
            else if (target->inner)
                scope.usingDirectives.push_back({&effectiveFrom, target->inner});
        }
    }
}

// A local that shares a name with something in a namespace must get one identifier throughout the
// kernel. So a `using` counts from the parameters on, and must come first in the body.
// Gives the number of their tokens.
size_t FileScope::readUsingsOf(const Token& name, Tokens body) {
    const auto usingAt = [&](size_t index) {
        return tokenAt(body, index).is("using") && tokenAt(body, index + 1).isWord() &&
               !tokenAt(body, index + 2).is("=");
    };
    if (!usingAt(1)) return 0;
    Namespace& block = namespaces_.openBlock(*open_.back());
    namespaceFrom_[&name] = &block;
    namespaceFrom_[&body.back()] = open_.back();
    size_t length = 0;
    for (size_t begin = 1; usingAt(begin); begin = length + 1) {
        length = std::min(endOfDeclaration(body, begin), body.size()) - 1;
        readUsing(between(body, begin, length), block, name);
    }
    return length;
}

void FileScope::declare(Tokens statement) {
    if (const auto specialized = specializedBy(statement); !specialized.empty()) {
        for (const Token* name : specialized)
            for (const Entity* entity : namespaces_.find(name->text, *open_.back(), name).found)
                specializations_[entity] = name;
        return;
    }
    DeclarationText text = readDeclaration(statement);
    for (FunctionText& function : text.functions) {
        function.space = open_.back()->prefix;
        function.usingLength = readUsingsOf(*function.nameToken, function.body);
    }
    if (!text.names.empty() && text.names[0].isFunction) return declare(text.functions[0]);
    bool isUsable = false;
    for (const DeclarationText::Name& name : text.names) {
        if (unqualified(name.token->text) != name.token->text) continue;
        Entity& entity = open_.back()->declare(name.token->text, *name.token);
        declaredBy_[name.token] = &entity;
        if (name.whyUnusable.empty()) {
            entity.declarations.push_back(declarations_.size());
            entity.isTemplate = !text.templateParameters.empty();
            isUsable = true;
        } else {
            entity.hostDeclaration = name.token;
            entity.whyUnusable = name.whyUnusable;
            entity.isHostFunction = false;
        }
    }
    if (isUsable) declarations_.push_back(std::move(text));
}

void FileScope::declare(FunctionText function) {
    const Token& name = *function.nameToken;
    // A prototype of a function of the C library declares the same function as ours.
    const bool mayBeOfC = function.body.empty() && !name.isOneOf({"min", "max", "clamp"});
    if (isInStd(name.text) && (name.isInSystemHeader || mayBeOfC)) return;
    Namespace* scope = open_.back();
    if (!function.qualifier.empty()) {
        const Lookup outer = namespaces_.find(function.qualifier, *scope, &name);
        if (outer.found.size() != 1) return;
        scope = outer.found[0]->inner;
        if (!scope) return addToStruct(std::move(function), outer);
        function.space = scope->prefix;
    }
    Entity& entity = scope->declare(function.name, name);
    if (!function.isOperator()) declaredBy_[&name] = &entity;
    entity.hostDeclaration = &name;
    entity.whyUnusable = "is a function of the host";
    entity.isHostFunction = true;
    entity.functions.push_back(&name);
    functionsByName_.emplace(function.name, &name);
    functions_.emplace(&name, std::move(function));
}

void FileScope::addToStruct(FunctionText function, const Lookup& owner) {
    const std::string name = unqualified(function.qualifier);
    if (function.name == name) function.name = constructorName;
    for (const size_t index : owner.found[0]->declarations) {
        DeclarationText& declaration = declarations_[index];
        const auto found = std::ranges::find_if(
            declaration.structs, [&](const auto& each) { return each->name == name; });
        if (found == declaration.structs.end()) continue;
        function.owner = *found;
        declaration.functions.push_back(std::move(function));
        return;
    }
}

std::vector<const Token*> FileScope::functionsNamed(const std::string& name) const {
    std::vector<const Token*> all;
    for (auto [each, end] = functionsByName_.equal_range(name); each != end; ++each)
        all.push_back(each->second);
    return all;
}

const Token* FileScope::specializationOf(const Entity& entity) const {
    const auto found = specializations_.find(&entity);
    return found == specializations_.end() ? nullptr : found->second;
}

void FileScope::declare(KernelText& kernel) {
    const Token& name = kernel.name();
    if (kernel.isInstantiation) {
        const Lookup generic = find(name);
        kernel.qualifiedName = generic.found.empty() ? name.text : generic.found[0]->name;
        return;
    }
    if (unqualified(name.text) != name.text) {
        diagnostics_.error(name.location, "a kernel must stand inside its namespace's braces");
        kernel.isParsed = false;
    }
    Entity& entity = open_.back()->declare(name.text, name);
    entity.isKernel = true;
    declaredBy_[&name] = &entity;
    kernel.qualifiedName = entity.name;
    kernel.placement = open_.back()->placement;
    kernel.placement.isPrivate |= std::ranges::count(kernel.head, "static", &Token::text) > 0;
    kernel.usingLength = readUsingsOf(name, kernel.body);
}

const Namespace& FileScope::namespaceAt(const Token& token) const {
    const auto after = namespaceFrom_.upper_bound(&token);
    return after == namespaceFrom_.begin() ? *open_.front() : *std::prev(after)->second;
}

Lookup FileScope::findOperator(const Token& symbol) const {
    return namespaces_.find("operator" + symbol.text, namespaceAt(symbol), &symbol);
}

Lookup FileScope::find(const Token& word) const {
    if (const auto own = declaredBy_.find(&word); own != declaredBy_.end()) return {{own->second}};
    const Namespace& scope = namespaceAt(word);
    Lookup lookup = namespaces_.find(word.text, scope, &word);
    if (lookup.found.empty()) {
        // Unlike C++, Brook lets a kernel use what is declared after it.
        lookup = namespaces_.find(word.text, scope, &tokens_.back());
        if (isBuiltinName(word.text))
            std::erase_if(lookup.found, [](const Entity* later) {
                return !later->isKernel && !later->isHostFunction;
            });
    }
    // Functions overload each other, so a host function never makes a name ambiguous.
    if (std::ranges::any_of(lookup.found, &Entity::isUsable))
        std::erase_if(lookup.found,
                      [](const Entity* each) { return each->isHostFunction && !each->isUsable(); });
    return lookup;
}

} // namespace brook::frontend
