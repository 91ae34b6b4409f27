#include "frontend/scan/namespaces.h"

#include "support/text.h"

#include <algorithm>
#include <set>

namespace brook::frontend {
namespace {

using Entities = std::vector<const Entity*>;
using Scopes = std::set<const Namespace*>;

void addOnce(Entities& all, const Entity* one) {
    if (std::ranges::find(all, one) == all.end()) all.push_back(one);
}

void addOwn(const std::string& name, const Namespace& scope, const Token* limit, Entities& found) {
    const auto own = scope.entities.find(name);
    if (own != scope.entities.end() && own->second.first <= limit) addOnce(found, &own->second);
    for (auto [each, end] = scope.usingDeclarations.equal_range(name); each != end; ++each)
        if (each->second.where <= limit) addOnce(found, each->second.target);
}

/// Adds the namespaces that the scope's using-directives name, directly or indirectly.
void addNominated(const Namespace& scope, const Token* limit, Scopes& nominated) {
    for (const auto& [where, target] : scope.usingDirectives)
        if (where <= limit && nominated.insert(target).second)
            addNominated(*target, limit, nominated);
}

bool encloses(const Namespace& outer, const Namespace* inner) {
    while (inner && inner != &outer) inner = inner->parent;
    return inner != nullptr;
}

// A using-directive makes names appear in the nearest namespace around both itself and its target.
Entities findUnqualified(const std::string& name, const Namespace* scope, const Token* limit) {
    Entities found;
    for (Scopes nominated; scope && found.empty(); scope = scope->parent) {
        addNominated(*scope, limit, nominated);
        addOwn(name, *scope, limit, found);
        for (const Namespace* other : nominated)
            if (encloses(*scope, other)) addOwn(name, *other, limit, found);
    }
    std::ranges::sort(found, {}, &Entity::first);
    return found;
}

// After `a::`, using-directives count only where `a` itself lacks the name.
void addQualified(const std::string& name, const Namespace& scope, const Token* limit,
                  Scopes& searched, Entities& found) {
    if (!searched.insert(&scope).second) return;
    const size_t before = found.size();
    addOwn(name, scope, limit, found);
    if (found.size() > before) return;
    for (const auto& [where, target] : scope.usingDirectives)
        if (where <= limit) addQualified(name, *target, limit, searched, found);
}

} // namespace

Entity& Namespace::declare(const std::string& name, const Token& where) {
    return entities.try_emplace(name, Entity{prefix + name, &where}).first->second;
}

Namespace& Namespaces::open(Namespace& parent, const std::string& name, bool isInline,
                            const Token& where) {
    Entity& entity = parent.declare(name, where);
    if (entity.inner) return *entity.inner;
    Namespace& made = all_.emplace_back(
        Namespace{&parent, name.empty() ? parent.prefix : entity.name + "::", parent.placement});
    made.placement.namespaces.push_back(
        concat(isInline ? "inline " : "", "namespace", name.empty() ? "" : " ", name));
    made.placement.isPrivate |= name.empty();
    if (isInline || name.empty()) parent.usingDirectives.push_back({&where, &made});
    entity.inner = &made;
    return made;
}

Lookup Namespaces::find(const std::string& name, const Namespace& scope, const Token* limit) const {
    const std::vector<std::string> parts = partsOf(name);
    Entities found;
    const Namespace* within = &all_.front();
    if (!parts[0].empty()) found = findUnqualified(parts[0], &scope, limit);
    for (size_t next = 1; next < parts.size(); ++next) {
        if (next > 1 || !parts[0].empty()) {
            if (found.size() != 1 || !found[0]->inner)
                return {found, {parts.begin() + static_cast<ptrdiff_t>(next), parts.end()}};
            within = found[0]->inner;
        }
        found.clear();
        Scopes searched;
        addQualified(parts[next], *within, limit, searched, found);
    }
    return {found};
}

std::vector<std::string> partsOf(const std::string& qualifiedName) {
    std::vector<std::string> parts;
    for (size_t begin = 0; begin <= qualifiedName.size();) {
        const size_t end = std::min(qualifiedName.find("::", begin), qualifiedName.size());
        parts.push_back(qualifiedName.substr(begin, end - begin));
        begin = end + 2;
    }
    return parts;
}

} // namespace brook::frontend
