#include "frontend/syntax/declaration_reader.h"

#include "frontend/scan/builtin_names.h"
#include "frontend/scan/types.h"
#include "support/text.h"

#include <clang/AST/Attr.h>

namespace brook::frontend {

using llvm::dyn_cast;
using llvm::isa;
using TypeKind = syntax::Type::Kind;

namespace {

/// The type's name as host code spells it, qualified by its namespaces and enclosing structs.
std::string hostNameOf(const clang::TagDecl& tag) {
    const clang::TypedefNameDecl* alias = tag.getTypedefNameForAnonDecl();
    const std::string own = (alias ? alias->getName() : tag.getName()).str();
    const auto* outer = dyn_cast<clang::CXXRecordDecl>(tag.getDeclContext());
    if (!outer) return unqualified(own);
    if (!outer->getName().starts_with(wrapperPrefix))
        return concat(hostNameOf(*outer), "::", unqualified(own));
    return own.starts_with("::") ? unqualified(own) : own;
}

} // namespace

bool isBuiltin(const clang::Decl& declaration) {
    const auto* scope = dyn_cast<clang::CXXRecordDecl>(declaration.getDeclContext());
    // After a syntax error, the user's declarations may land in the built-ins' wrapper too.
    return scope && scope->getName() == llvm::StringRef(builtinsWrapper) &&
           declaration.getLocation() == scope->getLocation();
}

syntax::Marks DeclarationReader::marksOf(SourceLocation name) const {
    const auto found = desugared_.marks.find(name);
    return found == desugared_.marks.end() ? syntax::Marks{} : found->second;
}

const syntax::Type* DeclarationReader::add(syntax::Type type) {
    return &result_.unit.types.emplace_back(std::move(type));
}

const syntax::Type* DeclarationReader::invalidType(clang::SourceLocation where,
                                                   const char* message) {
    if (message) diagnostics_.error(fromClang(where), message);
    result_.hasGaps |= !message;
    return add(syntax::Type{});
}

void DeclarationReader::noteUse(const clang::Decl& declaration) {
    result_.usedDeclarations.push_back(fromClang(declaration.getLocation()));
}

const clang::NamedDecl* DeclarationReader::memberOf(const clang::NestedNameSpecifier& scope,
                                                    const std::string& name,
                                                    clang::SourceLocation where) {
    const clang::Type* outer = scope.getAsType();
    if (const clang::IdentifierInfo* inner = scope.getAsIdentifier(); inner && scope.getPrefix()) {
        const clang::NamedDecl* found = memberOf(*scope.getPrefix(), inner->getName().str(), where);
        if (!found) return nullptr;
        if (const auto* declared = dyn_cast<clang::TypeDecl>(found))
            outer = context_.getTypeDeclType(declared).getTypePtr();
    }
    if (const clang::TagDecl* tag = outer ? outer->getAsTagDecl() : nullptr) {
        if (const auto* alias = outer->getAs<clang::TypedefType>()) noteUse(*alias->getDecl());
        for (const clang::Decl* member : tag->decls()) {
            std::vector<const clang::NamedDecl*> candidates{dyn_cast<clang::NamedDecl>(member)};
            if (const auto* list = dyn_cast<clang::EnumDecl>(member); list && !list->isScoped())
                candidates.insert(candidates.end(), list->enumerator_begin(),
                                  list->enumerator_end());
            for (const clang::NamedDecl* each : candidates)
                if (each && !each->isImplicit() && unqualified(each->getNameAsString()) == name)
                    return each;
        }
    }
    diagnostics_.error(
        fromClang(where),
        concat(quoted(name), " is no constant or type of what stands before its '::'"));
    return nullptr;
}

const syntax::Type* DeclarationReader::type(clang::QualType qualified,
                                            clang::SourceLocation where) {
    const clang::Type* given = qualified.getTypePtr();
    if (const auto* alias = dyn_cast<clang::TypedefType>(given)) {
        const clang::TypedefNameDecl& declaration = *alias->getDecl();
        if (isBuiltin(declaration)) {
            const NumericType numeric = builtinTypes().at(declaration.getName().str());
            return add(syntax::Type{TypeKind::Numeric, numeric.scalar, numeric.components});
        }
        noteUse(declaration);
        readAttributes(declaration);
        if (declaration.isInvalidDecl()) return invalidType(where, nullptr);
        return type(declaration.getUnderlyingType(), where);
    }
    if (const auto* parameter = dyn_cast<clang::TemplateTypeParmType>(given))
        return add(syntax::Type{.kind = TypeKind::Parameter,
                                .index = static_cast<int>(parameter->getIndex())});
    if (const auto* array = dyn_cast<clang::ArrayType>(given)) return arrayType(*array, where);
    if (isa<clang::AutoType>(given)) return add(syntax::Type{TypeKind::Auto});
    if (const auto* nested = dyn_cast<clang::DependentNameType>(given)) {
        const clang::NamedDecl* found =
            memberOf(*nested->getQualifier(), nested->getIdentifier()->getName().str(), where);
        if (const auto* declared = llvm::dyn_cast_if_present<clang::TypeDecl>(found))
            return type(context_.getTypeDeclType(declared), where);
        return invalidType(where, found ? "expected a type" : nullptr);
    }
    const clang::QualType plainer = given->getLocallyUnqualifiedSingleStepDesugaredType();
    if (plainer.getTypePtr() != given) return type(plainer, where);
    if (given->isVoidType()) return add(syntax::Type{TypeKind::Void});
    if (const clang::TagDecl* tag = given->getAsTagDecl()) return tagType(*tag, where);
    if (given->isPointerType()) return invalidType(where, noPointers);
    if (given->isReferenceType())
        return invalidType(where,
                           "kernels cannot use references; an 'out' parameter does their job");
    if (given->isFunctionType()) return invalidType(where, "kernels are declared at file scope");
    if (isa<clang::VectorType, clang::DependentVectorType, clang::DependentSizedExtVectorType>(
            given))
        return invalidType(where,
                           "kernels cannot use the compiler's vectors; use one such as 'float4'");
    // Clang puts its own int in place of a type that it has refused.
    return invalidType(where, given->isBuiltinType() || given->containsErrors()
                                  ? nullptr
                                  : "kernels cannot use this kind of type");
}

const syntax::Type* DeclarationReader::arrayType(const clang::ArrayType& array,
                                                 clang::SourceLocation where) {
    syntax::Type result{.kind = TypeKind::Array, .element = type(array.getElementType(), where)};
    const auto* sized = dyn_cast<clang::DependentSizedArrayType>(&array);
    if (sized && sized->getSizeExpr()) result.length = expression(sized->getSizeExpr());
    if (result.length && result.length->name == openBound) result.length = nullptr;
    return add(std::move(result));
}

const syntax::Type* DeclarationReader::tagType(const clang::TagDecl& declared,
                                               clang::SourceLocation where) {
    if (declared.isUnion()) return invalidType(where, "kernels cannot use unions");
    const clang::TagDecl& tag = declared.getDefinition() ? *declared.getDefinition() : declared;
    const auto [entry, isNew] = tags_.try_emplace(&tag);
    if (!isNew) return entry->second;
    syntax::Type& result = result_.unit.types.emplace_back();
    entry->second = &result;
    noteUse(tag);
    result.isLocal = tag.getParentFunctionOrMethod() != nullptr;
    result.name = hostNameOf(tag);
    result.alignment = readAttributes(tag);
    if (const auto* enumeration = dyn_cast<clang::EnumDecl>(&tag))
        readEnum(*enumeration, result);
    else
        readStruct(llvm::cast<clang::CXXRecordDecl>(tag), result);
    result_.hasGaps |= tag.isInvalidDecl();
    if (tag.isInvalidDecl()) result.kind = TypeKind::Invalid;
    return &result;
}

void DeclarationReader::readStruct(const clang::CXXRecordDecl& record, syntax::Type& result) {
    result.kind = TypeKind::Struct;
    const SourceLocation brace = fromClang(record.getBraceRange().getBegin());
    if (desugared_.packings.contains(brace))
        result.alignment.atMost = desugared_.packings.at(brace);
    if (desugared_.constructors.contains(brace))
        result.constructors = desugared_.constructors.at(brace);
    if (record.hasDefinition() && record.getNumBases() > 0)
        diagnostics_.error(fromClang(record.getLocation()), "kernels cannot use base classes");
    for (const clang::CXXMethodDecl* method : record.methods())
        if (!method->isImplicit())
            diagnostics_.error(fromClang(method->getLocation()),
                               "kernels cannot use constructors or member functions");
    for (const clang::FieldDecl* field : record.fields()) {
        if (field->isBitField())
            diagnostics_.error(fromClang(field->getLocation()), "kernels cannot use bit-fields");
        result.members.push_back(variable(*field));
    }
}

void DeclarationReader::readEnum(const clang::EnumDecl& enumeration, syntax::Type& result) {
    result.kind = TypeKind::Enum;
    result.isScoped = enumeration.isScoped();
    if (const clang::TypeSourceInfo* underlying = enumeration.getIntegerTypeSourceInfo())
        result.element = type(underlying->getType(), enumeration.getLocation());
    else if (result.isScoped)
        result.element = add(syntax::Type{TypeKind::Numeric});
    std::vector<syntax::Variable*> enumerators;
    for (const clang::EnumConstantDecl* each : enumeration.enumerators()) {
        syntax::Variable& enumerator = *enumerators.emplace_back(&newVariable(*each));
        enumerator.type = &result;
        enumerator.isConst = enumerator.isEnumerator = true;
        result.members.push_back(&enumerator);
    }
    auto next = enumerators.begin();
    for (const clang::EnumConstantDecl* each : enumeration.enumerators())
        (*next++)->initializer = each->getInitExpr() ? expression(each->getInitExpr()) : nullptr;
}

/// Refuses attributes that would change the declaration's meaning in a way that we do not model.
syntax::Alignment DeclarationReader::readAttributes(const clang::Decl& declaration) {
    syntax::Alignment alignment;
    const bool hasLayout = isa<clang::RecordDecl, clang::FieldDecl>(declaration);
    for (const clang::Attr* attribute : declaration.attrs()) {
        const auto* aligned = dyn_cast<clang::AlignedAttr>(attribute);
        if (hasLayout && aligned && aligned->isAlignmentExpr() && aligned->getAlignmentExpr())
            alignment.atLeast.push_back(expression(aligned->getAlignmentExpr()));
        else if (hasLayout && isa<clang::PackedAttr>(attribute))
            alignment.isPacked = true;
        else if (!attribute->isImplicit() && !(aligned && isa<clang::VarDecl>(declaration)) &&
                 !isa<clang::UnusedAttr, clang::UsedAttr, clang::DeprecatedAttr,
                      clang::WarnUnusedResultAttr, clang::VisibilityAttr, clang::MayAliasAttr>(
                     attribute))
            diagnostics_.error(fromClang(attribute->getLocation()),
                               concat("kernels cannot use the attribute '",
                                      attribute->getSpelling(), "' in this form or place"));
    }
    return alignment;
}

const syntax::Variable* DeclarationReader::variable(const clang::ValueDecl& declaration) {
    const clang::SourceLocation where = declaration.getLocation();
    if (isa<clang::EnumConstantDecl>(declaration))
        tagType(*llvm::cast<clang::EnumDecl>(declaration.getDeclContext()), where);
    if (const auto found = variables_.find(&declaration); found != variables_.end())
        return found->second;
    noteUse(declaration);
    syntax::Variable& result = newVariable(declaration);
    const auto* parameter = dyn_cast<clang::ParmVarDecl>(&declaration);
    const clang::QualType declared =
        parameter ? parameter->getOriginalType() : declaration.getType();
    result.type = declaration.isInvalidDecl() ? invalidType(where, nullptr) : type(declared, where);
    result.isConst = context_.getBaseElementType(declared).isConstQualified();
    result.isShared = context_.getBaseElementType(declared).isVolatileQualified();
    result.marks = marksOf(result.location);
    result.alignment = readAttributes(declaration);
    const clang::Expr* value = nullptr;
    if (const auto* field = dyn_cast<clang::FieldDecl>(&declaration))
        value = field->getInClassInitializer();
    if (const auto* plain = dyn_cast<clang::VarDecl>(&declaration)) {
        readStorage(*plain, result);
        value = plain->getInit();
    }
    if (result.isShared && (parameter || !result.isLocal))
        diagnostics_.error(result.location, "only a variable in a kernel's body can be 'shared'");
    if (value && !parameter) result.initializer = initializer(value, result);
    return &result;
}

void DeclarationReader::readStorage(const clang::VarDecl& declaration, syntax::Variable& result) {
    result.isLocal = declaration.isLocalVarDeclOrParm();
    result.isStatic = declaration.hasGlobalStorage();
    if (declaration.isLocalExternDecl())
        diagnostics_.error(result.location, "a kernel cannot declare an 'extern' variable");
    else if (result.isLocal && result.isStatic && !result.isConst)
        diagnostics_.error(
            result.location,
            "a kernel keeps nothing between elements, so a static variable must be const");
    const auto* parameter = dyn_cast<clang::ParmVarDecl>(&declaration);
    if (parameter && parameter->hasDefaultArg())
        diagnostics_.error(result.location, "a kernel's parameter cannot have a default value");
}

syntax::Variable& DeclarationReader::newVariable(const clang::ValueDecl& declaration) {
    syntax::Variable& result = result_.unit.variables.emplace_back();
    variables_[&declaration] = &result;
    result.name = unqualified(declaration.getNameAsString());
    result.location = fromClang(declaration.getLocation());
    return result;
}

} // namespace brook::frontend
