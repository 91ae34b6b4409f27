// Copies Clang's types and variables into our tree. read_syntax.cpp adds expressions and
// statements.
#pragma once

#include "frontend/clang/reporter.h"
#include "frontend/syntax/read_syntax.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace brook::frontend {

inline constexpr const char* noPointers = "kernels cannot use pointers";

bool isBuiltin(const clang::Decl& declaration);

class DeclarationReader {
public:
    DeclarationReader(clang::ASTContext& context, const Desugared& desugared,
                      Diagnostics& diagnostics)
        : context_(context), desugared_(desugared), diagnostics_(diagnostics) {}
    virtual ~DeclarationReader() = default;

protected:
    virtual const syntax::Expression* expression(const clang::Expr* given) = 0;
    /// Like `expression`, for the whole initializer of a variable.
    virtual const syntax::Expression* initializer(const clang::Expr* given,
                                                  const syntax::Variable& variable) = 0;

    const syntax::Type* type(clang::QualType qualified, clang::SourceLocation where);
    const syntax::Variable* variable(const clang::ValueDecl& declaration);
    syntax::Marks marksOf(SourceLocation name) const;
    /// Finds `Scope::name`, which Clang leaves open as the scope is dependent. Null after an error.
    const clang::NamedDecl* memberOf(const clang::NestedNameSpecifier& scope,
                                     const std::string& name, clang::SourceLocation where);

    clang::ASTContext& context_;
    const Desugared& desugared_;
    Diagnostics& diagnostics_;
    ReadSyntax result_;

private:
    const syntax::Type* add(syntax::Type type);
    /// `message` is null if Clang has reported the error already.
    const syntax::Type* invalidType(clang::SourceLocation where, const char* message);
    const syntax::Type* arrayType(const clang::ArrayType& array, clang::SourceLocation where);
    const syntax::Type* tagType(const clang::TagDecl& declared, clang::SourceLocation where);
    void readStruct(const clang::CXXRecordDecl& record, syntax::Type& result);
    void readEnum(const clang::EnumDecl& enumeration, syntax::Type& result);
    syntax::Variable& newVariable(const clang::ValueDecl& declaration);
    void readStorage(const clang::VarDecl& declaration, syntax::Variable& result);
    syntax::Alignment readAttributes(const clang::Decl& declaration);
    void noteUse(const clang::Decl& declaration);

    std::map<const clang::Decl*, const syntax::Variable*> variables_;
    std::map<const clang::Decl*, const syntax::Type*> tags_;
};

} // namespace brook::frontend
