// The names that a file declares outside functions, and C++'s rules for looking them up. Clang
// cannot do this for us: it sees only the kernels and what they need, inside one class.
#pragma once

#include "frontend/scan/placement.h"
#include "frontend/scan/token.h"

#include <deque>
#include <map>

namespace brook::frontend {

struct Namespace;

/// All that one name means in one namespace.
struct Entity {
    std::string name;                   ///< With its namespaces, as in "a::b::x".
    const Token* first = nullptr;       ///< The name is visible from here on.
    std::vector<size_t> declarations{}; ///< Indices of the declarations that kernels can use.
    bool isKernel = false;
    bool isTemplate = false;               ///< Of a type.
    std::vector<const Token*> functions{}; ///< The name in each declaration of a host function.
    Namespace* inner = nullptr;            ///< If it is a namespace.

    // These two are set for a declaration that only host code can use.
    const Token* hostDeclaration = nullptr;
    std::string whyUnusable{}; ///< Continues a sentence that starts with the name.
    bool isHostFunction = false;

    bool isUsable() const { return isKernel || !declarations.empty(); }
};

struct Namespace {
    template <typename Target> struct Using {
        const Token* where;
        const Target* target;
    };

    const Namespace* parent = nullptr;
    std::string prefix{}; ///< What qualifies the names in it, as in "a::b::".
    Placement placement{};
    std::map<std::string, Entity> entities{};
    std::multimap<std::string, Using<Entity>> usingDeclarations{};
    std::vector<Using<Namespace>> usingDirectives{};

    Entity& declare(const std::string& name, const Token& where);
};

struct Lookup {
    std::vector<const Entity*> found; ///< Several if the name is ambiguous.
    /// What follows the entity in a qualified name, as an enumerator follows its enum.
    std::vector<std::string> members{};
};

class Namespaces {
public:
    Namespace& global() { return all_.front(); }
    /// Returns the namespace, and creates it if it is new. The name may be empty.
    Namespace& open(Namespace& parent, const std::string& name, bool isInline, const Token& where);

    /// For the `using` statements of a kernel's body.
    Namespace& openBlock(const Namespace& parent) {
        return all_.emplace_back(Namespace{&parent, parent.prefix, parent.placement});
    }

    /// Looks a name up among the declarations up to `limit`. The name may be qualified.
    Lookup find(const std::string& name, const Namespace& scope, const Token* limit) const;

private:
    std::deque<Namespace> all_{1};
};

/// "a::b" gives "a" and "b". The first part of "::a" is empty.
std::vector<std::string> partsOf(const std::string& qualifiedName);

} // namespace brook::frontend
