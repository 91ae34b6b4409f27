// Copies Clang's types and variables into our tree. function_reader.h adds functions, and
// read_syntax.cpp expressions and statements.
#pragma once

#include "frontend/clang/reporter.h"
#include "frontend/syntax/read_syntax.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace brook::frontend {

inline constexpr const char* noPointers = "kernels cannot use pointers";

bool isBuiltin(const clang::Decl& declaration);
/// Whether it stands in a wrapper for a member of a function's struct.
bool isPlaceholder(const clang::Decl& declaration);

class DeclarationReader {
public:
    DeclarationReader(clang::ASTContext& context, const Desugared& desugared,
                      Diagnostics& diagnostics)
        : context_(context), desugared_(desugared), diagnostics_(diagnostics) {}
    virtual ~DeclarationReader() = default;

    const ReadSyntax& result() const { return result_; }

protected:
    virtual const syntax::Expression* expression(const clang::Expr* given) = 0;
    /// Like `expression`, for the whole initializer of a variable.
    virtual const syntax::Expression* initializer(const clang::Expr* given,
                                                  const syntax::Variable& variable) = 0;
    virtual std::vector<const syntax::Callee*> functionsOf(SourceLocation brace) = 0;

    void error(SourceLocation where, const std::string& message);
    const syntax::Type* type(clang::QualType qualified, clang::SourceLocation where);
    const syntax::Type* tagType(const clang::TagDecl& declared, clang::SourceLocation where);
    const syntax::Variable* variable(const clang::ValueDecl& declaration);
    syntax::Marks marksOf(SourceLocation name) const;
    std::vector<const syntax::Type*>
    templateArguments(llvm::ArrayRef<clang::TemplateArgument> given, clang::SourceLocation where);
    std::vector<syntax::TemplateParameter>
    templateParameters(const clang::TemplateParameterList* given);
    const syntax::Type* templateParameter(unsigned depth, unsigned index);
    /// The type before a `::`, which Clang leaves open as it is dependent.
    const syntax::Type* scopeOf(const clang::NestedNameSpecifier& scope,
                                clang::SourceLocation where);
    /// Finds a member of `owner_`, or of a struct around it.
    const clang::NamedDecl* ownMember(const std::string& name) const;

    clang::ASTContext& context_;
    const Desugared& desugared_;
    Diagnostics& diagnostics_;
    ReadSyntax result_;
    bool isInHostFunction_ = false;
    // Of the function that is being read.
    const clang::CXXRecordDecl* owner_ = nullptr;
    unsigned ownersParameterCount_ = 0;

private:
    const syntax::Type* add(syntax::Type type);
    /// `message` is null if Clang has reported the error already.
    const syntax::Type* invalidType(clang::SourceLocation where, const char* message);
    const syntax::Type* arrayType(const clang::ArrayType& array, clang::SourceLocation where);
    const syntax::Type* aliasType(const clang::TypedefNameDecl& alias, clang::SourceLocation where);
    const syntax::Type* nestedType(const syntax::Type* scope, const std::string& name,
                                   clang::SourceLocation where);
    syntax::ScopedName lookUp(const clang::TagDecl& tag, const std::string& name);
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
