// Copies the kernels into our tree, and a function of the host when the checker asks for it.
#pragma once

#include "frontend/syntax/declaration_reader.h"

namespace brook::frontend {

/// Where Clang has put what the desugarer wrote.
struct Outline {
    std::vector<const clang::CXXMethodDecl*> kernels; ///< With the stubs.
    std::map<const FunctionText*, const clang::CXXMethodDecl*> functions;
    // These two are by the opening brace of a struct.
    std::map<SourceLocation, const clang::CXXRecordDecl*> structs;
    std::map<SourceLocation, std::vector<const FunctionText*>> functionsOfStructs;
    std::map<std::string, std::vector<const FunctionText*>> operators; ///< Those in no struct.
};

std::shared_ptr<const Outline> outlineOf(clang::ASTContext& context, const Desugared& desugared);

class FunctionReader : public DeclarationReader {
public:
    FunctionReader(clang::ASTContext& context, const Desugared& desugared,
                   std::shared_ptr<const Outline> outline, Diagnostics& diagnostics)
        : DeclarationReader(context, desugared, diagnostics), outline_(std::move(outline)) {}

    void readKernels();

protected:
    virtual syntax::Statement statement(const clang::Stmt* given, int depth) = 0;
    /// A reader that has read nothing yet.
    virtual std::unique_ptr<FunctionReader> another(Diagnostics& diagnostics) const = 0;

    /// Null if it is no kernel.
    const syntax::Function* kernelOf(const clang::NamedDecl& declaration) const;
    // These give null if there is nothing to choose from.
    const syntax::Overloads* overloadsAt(SourceLocation name,
                                         std::span<const syntax::Function* const> kernels);
    const syntax::Overloads* operatorsAt(SourceLocation symbol);
    /// In any namespace.
    const syntax::Overloads* operatorsNamed(const std::string& name);

    std::shared_ptr<const Outline> outline_;
    const syntax::Variable* self_ = nullptr; ///< Of the function that is being read.

private:
    std::vector<const syntax::Callee*> functionsOf(SourceLocation brace) override;
    void readStub(const clang::CXXMethodDecl& stub);
    void readWhatTheHostDoes(syntax::Function& function) const;
    void readParameters(const clang::CXXMethodDecl& method, syntax::Function& function);

    syntax::Overloads overloadsOf(const Resolution& meaning);
    const syntax::Callee* calleeOf(const FunctionText& text);
    /// Runs `read` inside the function, unless Clang has none. Gives false after a fault.
    bool within(const FunctionText& text,
                const std::function<void(const clang::CXXMethodDecl&)>& read);
    syntax::Function& signatureOf(const FunctionText& text);
    bool isReadable(const FunctionText& text);
    const syntax::Function& definitionOf(const FunctionText& text);

    std::map<const clang::Decl*, syntax::Function*> kernels_;
    std::map<const FunctionText*, const syntax::Callee*> callees_;
    std::map<const FunctionText*, syntax::Function*> signatures_;
    std::map<const FunctionText*, bool> areReadable_;
    std::map<std::string, const syntax::Overloads*> operators_;
};

} // namespace brook::frontend
