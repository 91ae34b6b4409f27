#include "frontend/syntax/declaration_reader.h"

#include "frontend/scan/builtin_names.h"
#include "frontend/scan/types.h"
#include "support/text.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>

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

/// The struct in which this one stands, or null.
const clang::CXXRecordDecl* outerOf(const clang::TagDecl& tag) {
    const auto* outer = dyn_cast<clang::CXXRecordDecl>(tag.getDeclContext());
    return outer && !outer->getName().starts_with(wrapperPrefix) ? outer : nullptr;
}

const clang::NamedDecl* findIn(const clang::TagDecl& tag, const std::string& name) {
    for (const clang::Decl* member : tag.decls()) {
        std::vector<const clang::NamedDecl*> candidates{dyn_cast<clang::NamedDecl>(member)};
        if (const auto* list = dyn_cast<clang::EnumDecl>(member); list && !list->isScoped())
            candidates.insert(candidates.end(), list->enumerator_begin(), list->enumerator_end());
        for (const clang::NamedDecl* each : candidates)
            if (each && !each->isImplicit() && unqualified(each->getNameAsString()) == name)
                return each;
    }
    return nullptr;
}

} // namespace

bool isPlaceholder(const clang::Decl& declaration) {
    const auto* scope = dyn_cast<clang::CXXRecordDecl>(declaration.getDeclContext());
    return scope && scope->getName().starts_with(functionWrapper) &&
           !declaration.isTemplateParameter();
}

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

void DeclarationReader::error(SourceLocation where, const std::string& message) {
    diagnostics_.error(where, message);
    ++result_.errorCount;
}

const syntax::Type* DeclarationReader::add(syntax::Type type) {
    return &result_.unit.types.emplace_back(std::move(type));
}

const syntax::Type* DeclarationReader::invalidType(clang::SourceLocation where,
                                                   const char* message) {
    if (message) error(fromClang(where), message);
    result_.gapCount += message ? 0 : 1;
    return add(syntax::Type{});
}

void DeclarationReader::noteUse(const clang::Decl& declaration) {
    result_.usedDeclarations.push_back(fromClang(declaration.getLocation()));
}

const clang::NamedDecl* DeclarationReader::ownMember(const std::string& name) const {
    for (const clang::CXXRecordDecl* scope = owner_; scope; scope = outerOf(*scope))
        if (const clang::NamedDecl* found = findIn(*scope, name)) return found;
    return nullptr;
}

syntax::ScopedName DeclarationReader::lookUp(const clang::TagDecl& tag, const std::string& name) {
    const clang::NamedDecl* found = findIn(tag, name);
    if (const auto* declared = llvm::dyn_cast_if_present<clang::TypeDecl>(found))
        return {.type = type(context_.getTypeDeclType(declared), found->getLocation())};
    if (!llvm::isa_and_present<clang::VarDecl, clang::EnumConstantDecl>(found)) return {};
    return {.constant = variable(*llvm::cast<clang::ValueDecl>(found))};
}

const syntax::Type* DeclarationReader::nestedType(const syntax::Type* scope,
                                                  const std::string& name,
                                                  clang::SourceLocation where) {
    if (!scope->lookUp) return add({.kind = TypeKind::Nested, .name = name, .element = scope});
    if (const syntax::Type* found = scope->lookUp(name).type) return found;
    return invalidType(where, concat(quoted(name), " is no type of ", quoted(scope->name)).c_str());
}

const syntax::Type* DeclarationReader::scopeOf(const clang::NestedNameSpecifier& scope,
                                               clang::SourceLocation where) {
    if (const clang::IdentifierInfo* inner = scope.getAsIdentifier(); inner && scope.getPrefix())
        return nestedType(scopeOf(*scope.getPrefix(), where), inner->getName().str(), where);
    return scope.getAsType() ? type(clang::QualType(scope.getAsType(), 0), where)
                             : invalidType(where, "expected a type before '::'");
}

// Depth 0 is that of the built-ins. A method's own parameters follow those of its struct.
const syntax::Type* DeclarationReader::templateParameter(unsigned depth, unsigned index) {
    return add({.kind = TypeKind::Parameter,
                .index = static_cast<int>(index + (depth > 1 ? ownersParameterCount_ : 0))});
}

std::vector<const syntax::Type*>
DeclarationReader::templateArguments(llvm::ArrayRef<clang::TemplateArgument> given,
                                     clang::SourceLocation where) {
    std::vector<const syntax::Type*> arguments;
    for (const clang::TemplateArgument& argument : given) {
        if (argument.getKind() == clang::TemplateArgument::Type)
            arguments.push_back(type(argument.getAsType(), where));
        else if (argument.getKind() == clang::TemplateArgument::Expression)
            arguments.push_back(
                add({.kind = TypeKind::Constant, .length = expression(argument.getAsExpr())}));
        else
            arguments.push_back(invalidType(where, "a template takes types and integers only"));
    }
    return arguments;
}

std::vector<syntax::TemplateParameter>
DeclarationReader::templateParameters(const clang::TemplateParameterList* given) {
    std::vector<syntax::TemplateParameter> parameters;
    for (const clang::NamedDecl* each :
         given ? given->asArray() : llvm::ArrayRef<const clang::NamedDecl*>()) {
        const clang::SourceLocation where = each->getLocation();
        const auto* ofType = dyn_cast<clang::TemplateTypeParmDecl>(each);
        const auto* ofValue = dyn_cast<clang::NonTypeTemplateParmDecl>(each);
        syntax::TemplateParameter& parameter = parameters.emplace_back(
            syntax::TemplateParameter{unqualified(each->getNameAsString()), ofValue != nullptr});
        if (each->isParameterPack() || each->isInvalidDecl() || (!ofType && !ofValue))
            error(fromClang(where), "a template takes a fixed number of types and integers");
        else if (ofType ? ofType->hasDefaultArgument() : ofValue->hasDefaultArgument())
            parameter.otherwise = templateArguments(
                (ofType ? ofType->getDefaultArgument() : ofValue->getDefaultArgument())
                    .getArgument(),
                where)[0];
    }
    return parameters;
}

const syntax::Type* DeclarationReader::aliasType(const clang::TypedefNameDecl& alias,
                                                 clang::SourceLocation where) {
    const std::string name = alias.getName().str();
    if (isBuiltin(alias)) {
        const NumericType numeric = builtinTypes().at(name);
        return add(syntax::Type{TypeKind::Numeric, numeric.scalar, numeric.components});
    }
    if (isPlaceholder(alias)) {
        const auto* member =
            llvm::dyn_cast_if_present<clang::TypeDecl>(name == selfType ? owner_ : ownMember(name));
        return member ? type(context_.getTypeDeclType(member), where) : invalidType(where, nullptr);
    }
    noteUse(alias);
    readAttributes(alias);
    if (alias.isInvalidDecl()) return invalidType(where, nullptr);
    return type(alias.getUnderlyingType(), where);
}

const syntax::Type* DeclarationReader::type(clang::QualType qualified,
                                            clang::SourceLocation where) {
    const clang::Type* given = qualified.getTypePtr();
    if (const auto* alias = dyn_cast<clang::TypedefType>(given))
        return aliasType(*alias->getDecl(), where);
    if (const auto* parameter = dyn_cast<clang::TemplateTypeParmType>(given))
        return templateParameter(parameter->getDepth(), parameter->getIndex());
    if (const auto* array = dyn_cast<clang::ArrayType>(given)) return arrayType(*array, where);
    if (isa<clang::AutoType>(given)) return add(syntax::Type{TypeKind::Auto});
    if (const auto* nested = dyn_cast<clang::DependentNameType>(given))
        return nestedType(scopeOf(*nested->getQualifier(), where),
                          nested->getIdentifier()->getName().str(), where);
    if (const auto* instance = dyn_cast<clang::TemplateSpecializationType>(given)) {
        const clang::TemplateDecl* generic = instance->getTemplateName().getAsTemplateDecl();
        if (generic) noteUse(*generic);
        if (const auto* ofStruct = llvm::dyn_cast_if_present<clang::ClassTemplateDecl>(generic))
            return add({.kind = TypeKind::Instance,
                        .element = tagType(*ofStruct->getTemplatedDecl(), where),
                        .arguments = templateArguments(instance->template_arguments(), where)});
    }
    if (isa<clang::DeducedTemplateSpecializationType>(given))
        return invalidType(where, "give this template its arguments, as in '<float>'");
    const clang::QualType plainer = given->getLocallyUnqualifiedSingleStepDesugaredType();
    if (plainer.getTypePtr() != given) return type(plainer, where);
    if (given->isVoidType()) return add(syntax::Type{TypeKind::Void});
    if (const clang::TagDecl* tag = given->getAsTagDecl()) return tagType(*tag, where);
    if (given->isPointerType()) return invalidType(where, noPointers);
    if (given->isRValueReferenceType())
        return invalidType(where, "kernels cannot use '&&' in a type");
    if (given->isReferenceType())
        return invalidType(
            where, "only a variable, a parameter or a function's result can be a reference");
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
    result.lookUp = [this, &tag](const std::string& name) { return lookUp(tag, name); };
    const clang::TagDecl* outermost = &tag;
    while (outerOf(*outermost)) outermost = outerOf(*outermost);
    const std::string path = hostNameOf(*outermost);
    result.space = path.substr(0, path.size() - unqualified(path).size());
    result.templateParameters = templateParameters(outermost->getDescribedTemplateParams());
    if (const auto* enumeration = dyn_cast<clang::EnumDecl>(&tag))
        readEnum(*enumeration, result);
    else
        readStruct(llvm::cast<clang::CXXRecordDecl>(tag), result);
    if (tag.isInvalidDecl()) result = *invalidType(where, nullptr);
    return &result;
}

void DeclarationReader::readStruct(const clang::CXXRecordDecl& record, syntax::Type& result) {
    result.kind = TypeKind::Struct;
    const SourceLocation brace = fromClang(record.getBraceRange().getBegin());
    if (desugared_.packings.contains(brace))
        result.alignment.atMost = desugared_.packings.at(brace);
    result.functions = functionsOf(brace);
    if (record.hasDefinition() && record.getNumBases() > 0)
        error(fromClang(record.getLocation()), "kernels cannot use base classes");
    for (const clang::CXXMethodDecl* method : record.methods())
        if (!method->isImplicit())
            error(fromClang(method->getLocation()),
                  "a struct with functions must be declared outside all bodies");
    for (const clang::FieldDecl* field : record.fields()) {
        if (field->isBitField())
            error(fromClang(field->getLocation()), "kernels cannot use bit-fields");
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
    if (const clang::CXXRecordDecl* outer = outerOf(enumeration))
        result.outer = tagType(*outer, enumeration.getLocation());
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
            error(fromClang(attribute->getLocation()),
                  concat("kernels cannot use the attribute '", attribute->getSpelling(),
                         "' in this form or place"));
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
    clang::QualType declared = parameter ? parameter->getOriginalType() : declaration.getType();
    if (declared->isLValueReferenceType() && isa<clang::VarDecl>(declaration)) {
        result.isReference = true;
        declared = declared.getNonReferenceType();
    }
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
        value = plain->isCXXForRangeDecl() ? nullptr : plain->getInit();
    }
    if (result.isShared && (parameter || !result.isLocal))
        error(result.location, "only a variable in a kernel's body can be 'shared'");
    if (parameter && !isInHostFunction_ && result.isReference) {
        // A kernel copies its arguments in and out.
        result.marks.isOut |= !result.isConst && !result.marks.isReduce;
        result.isReference = false;
    }
    if (value && (!parameter || isInHostFunction_)) result.initializer = initializer(value, result);
    return &result;
}

void DeclarationReader::readStorage(const clang::VarDecl& declaration, syntax::Variable& result) {
    result.isLocal = declaration.isLocalVarDeclOrParm();
    result.isStatic = declaration.hasGlobalStorage();
    if (declaration.isLocalExternDecl())
        error(result.location, "a kernel cannot declare an 'extern' variable");
    else if (result.isLocal && result.isStatic && !result.isConst)
        error(result.location,
              "a kernel keeps nothing between elements, so a static variable must be const");
    const auto* parameter = dyn_cast<clang::ParmVarDecl>(&declaration);
    if (parameter && parameter->hasDefaultArg() && !isInHostFunction_)
        error(result.location, "a kernel's parameter cannot have a default value");
}

syntax::Variable& DeclarationReader::newVariable(const clang::ValueDecl& declaration) {
    syntax::Variable& result = result_.unit.variables.emplace_back();
    variables_[&declaration] = &result;
    result.name = unqualified(declaration.getNameAsString());
    result.location = fromClang(declaration.getLocation());
    return result;
}

} // namespace brook::frontend
