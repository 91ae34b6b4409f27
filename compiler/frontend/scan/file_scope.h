// Walks a file's namespaces, and records what each declares. Function bodies are skipped.
#pragma once

#include "frontend/scan/declaration_text.h"
#include "frontend/scan/kernel_text.h"
#include "frontend/scan/namespaces.h"

namespace brook::frontend {

class FileScope {
public:
    /// Also gives each kernel its qualified name and its placement.
    FileScope(Tokens tokens, std::span<KernelText> kernels, Diagnostics& diagnostics);
    FileScope(const FileScope&) = delete;

    /// The types and constants that kernels can use, in the order of the file.
    const std::vector<DeclarationText>& declarations() const { return declarations_; }
    /// The functions that are in no struct, by the token that names each.
    const std::map<const Token*, FunctionText>& functions() const { return functions_; }
    /// Those of all namespaces that have this unqualified name.
    std::vector<const Token*> functionsNamed(const std::string& name) const;
    /// Where a template is specialized, or null. Kernels know only its general form.
    const Token* specializationOf(const Entity& entity) const;

    // These take one of the file's own tokens, not a copy.
    const Namespace& namespaceAt(const Token& token) const;
    /// What a word means where it stands, unless something local hides it.
    Lookup find(const Token& word) const;
    /// The overloads of an operator that are visible where it stands.
    Lookup findOperator(const Token& symbol) const;

private:
    size_t readStatement(size_t begin, size_t limit);
    size_t openNamespace(size_t index);
    void readUsing(Tokens statement, Namespace& scope, const Token& effectiveFrom);
    size_t readUsingsOf(const Token& name, Tokens body);
    void declare(Tokens statement);
    void declare(FunctionText function);
    void addToStruct(FunctionText function, const Lookup& owner);
    void declare(KernelText& kernel);

    Tokens tokens_;
    Diagnostics& diagnostics_;
    Namespaces namespaces_;
    std::vector<Namespace*> open_{&namespaces_.global()};
    std::vector<DeclarationText> declarations_;
    std::map<const Token*, FunctionText> functions_;
    std::multimap<std::string, const Token*> functionsByName_;
    std::map<const Entity*, const Token*> specializations_;
    std::map<const Token*, const Namespace*> namespaceFrom_; ///< The namespace from each token on.
    std::map<const Token*, const Entity*> declaredBy_;
};

} // namespace brook::frontend
