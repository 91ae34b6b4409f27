#include "frontend/syntax/function_reader.h"

#include <clang/AST/DeclTemplate.h>

namespace brook::frontend {
namespace {

using CalleeKind = syntax::Callee::Kind;

const clang::CXXRecordDecl* structIn(const clang::Decl* declaration) {
    if (const auto* generic = llvm::dyn_cast<clang::ClassTemplateDecl>(declaration))
        return generic->getTemplatedDecl();
    const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(declaration);
    return record && !record->isImplicit() ? record : nullptr;
}

void addToOutline(const clang::DeclContext& scope, std::string_view name,
                  const Desugared& desugared, Outline& outline) {
    const auto wrapper = desugared.wrappers.find(std::string(name));
    for (const clang::Decl* member : scope.decls()) {
        if (const clang::CXXRecordDecl* record = structIn(member)) {
            if (!record->getName().starts_with(wrapperPrefix))
                outline.structs[fromClang(record->getBraceRange().getBegin())] = record;
            addToOutline(*record, record->getName(), desugared, outline);
        }
        const auto* method =
            llvm::dyn_cast_if_present<clang::CXXMethodDecl>(member->getAsFunction());
        // A syntax error may leave a constructor or an operator, which has no name.
        if (!method || !method->getIdentifier()) continue;
        if (name == unitWrapper) outline.kernels.push_back(method);
        if (wrapper != desugared.wrappers.end() && method->getName().str() == wrappedFunction)
            outline.functions[wrapper->second] = method;
    }
}

CalleeKind kindOf(const FunctionText& text) {
    if (!text.owner) return CalleeKind::Free;
    if (text.isFriend) return CalleeKind::Friend;
    if (text.name == constructorName) return CalleeKind::Constructor;
    return text.isStatic ? CalleeKind::StaticMethod : CalleeKind::Method;
}

} // namespace

std::shared_ptr<const Outline> outlineOf(clang::ASTContext& context, const Desugared& desugared) {
    auto outline = std::make_shared<Outline>();
    addToOutline(*context.getTranslationUnitDecl(), "", desugared, *outline);
    for (const auto& [name, text] : desugared.selection->functions) {
        if (text.owner)
            outline->functionsOfStructs[text.owner->brace].push_back(&text);
        else if (text.isOperator())
            outline->operators[text.name].push_back(&text);
    }
    return outline;
}

void FunctionReader::readStub(const clang::CXXMethodDecl& stub) {
    const SourceLocation where = fromClang(stub.getLocation());
    const syntax::Statement body = statement(stub.getBody(), 0);
    const bool isOfHostType = stub.getName().starts_with(hostTypeStub);
    const auto name = desugared_.instantiations.find(where);
    // After a syntax error Clang may take another wrapper for a function.
    if (stub.isInvalidDecl() || body.body.empty() || body.body[0].expressions.empty() ||
        body.body[0].expressions[0]->operands.empty() ||
        (!isOfHostType && name == desugared_.instantiations.end())) {
        ++result_.gapCount;
        return;
    }
    const auto& arguments = body.body[0].expressions[0]->operands[0]->typeArguments;
    if (isOfHostType) {
        std::ranges::copy(arguments, std::back_inserter(result_.unit.hostTypes));
        return;
    }
    syntax::Instantiation wanted{name->second, where, arguments};
    for (const clang::ParmVarDecl* parameter : stub.parameters())
        wanted.parameters.push_back(variable(*parameter)->type);
    (stub.getName().starts_with(hostCallStub) ? result_.unit.hostCalls
                                              : result_.unit.instantiations)
        .push_back(std::move(wanted));
}

void FunctionReader::readParameters(const clang::CXXMethodDecl& method,
                                    syntax::Function& function) {
    std::ranges::copy(templateParameters(method.getDescribedTemplateParams()),
                      std::back_inserter(function.typeParameters));
    for (const clang::ParmVarDecl* parameter : method.parameters())
        function.parameters.push_back(variable(*parameter));
    result_.gapCount += method.isInvalidDecl() || !method.getBody() ? 1 : 0;
    if (method.isVariadic()) error(function.location, "a kernel has a fixed number of parameters");
}

void FunctionReader::readKernels() {
    for (const clang::CXXMethodDecl* method : outline_->kernels) {
        if (method->getName().starts_with(wrapperPrefix)) continue;
        kernels_[method] = &result_.unit.functions.emplace_back(
            syntax::Function{method->getNameAsString(), fromClang(method->getLocation())});
    }
    for (const clang::CXXMethodDecl* method : outline_->kernels) {
        if (!kernels_.contains(method)) {
            readStub(*method);
            continue;
        }
        syntax::Function& function = *kernels_[method];
        function.returnType = type(method->getReturnType(), method->getLocation());
        function.isReduce = marksOf(function.location).isReduce;
        readWhatTheHostDoes(function);
        readParameters(*method, function);
        function.body = statement(method->getBody(), 0);
    }
}

void FunctionReader::readWhatTheHostDoes(syntax::Function& function) const {
    const Selection& selection = *desugared_.selection;
    function.isStreamOp = selection.streamOps.contains(function.name);
    function.isNamedByHost = selection.genericsInUse.contains(unqualified(function.name));
    if (selection.hostCalls.contains(function.name))
        function.hostCall = selection.hostCalls.at(function.name);
    // After a syntax error, Clang may find a function where we found no kernel.
    const auto text = desugared_.kernels.find(function.location);
    if (text == desugared_.kernels.end()) return;
    function.isPrototype = text->second->body.empty();
    function.placement = text->second->placement;
}

const syntax::Function* FunctionReader::kernelOf(const clang::NamedDecl& declaration) const {
    const auto found = kernels_.find(declaration.getAsFunction());
    return found == kernels_.end() ? nullptr : found->second;
}

syntax::Overloads FunctionReader::overloadsOf(const Resolution& meaning) {
    syntax::Overloads all;
    const auto callee = [&](const Token* token) {
        return calleeOf(desugared_.selection->functions.at(token));
    };
    std::ranges::transform(meaning.visible, std::back_inserter(all.visible), callee);
    std::ranges::transform(meaning.namesakes, std::back_inserter(all.namesakes), callee);
    for (const Token* name : meaning.namesakes)
        if (name > meaning.use) all.later.push_back(callee(name));
    return all;
}

const syntax::Overloads*
FunctionReader::overloadsAt(SourceLocation name, std::span<const syntax::Function* const> kernels) {
    syntax::Overloads all;
    if (const auto found = desugared_.callees.find(name); found != desugared_.callees.end())
        all = overloadsOf(*found->second);
    if (all.namesakes.empty() && kernels.size() < 2) return nullptr;
    for (const syntax::Function* kernel : kernels)
        all.visible.push_back(&result_.unit.callees.emplace_back(syntax::Callee{
            .kind = CalleeKind::Kernel,
            .name = unqualified(kernel->name),
            .location = kernel->location,
            .isDefined = true,
            .signature = [kernel] { return kernel; },
            .definition = [kernel]() -> const syntax::Function& { return *kernel; }}));
    return &result_.unit.overloads.emplace_back(std::move(all));
}

const syntax::Overloads* FunctionReader::operatorsAt(SourceLocation symbol) {
    const auto& operators = desugared_.selection->operators;
    const auto found = operators.find(symbol);
    if (found == operators.end()) return nullptr;
    return &result_.unit.overloads.emplace_back(overloadsOf(found->second));
}

const syntax::Overloads* FunctionReader::operatorsNamed(const std::string& name) {
    const auto found = outline_->operators.find(name);
    if (found == outline_->operators.end()) return nullptr;
    const auto [entry, isNew] = operators_.try_emplace(name);
    if (!isNew) return entry->second;
    syntax::Overloads& all = result_.unit.overloads.emplace_back();
    for (const FunctionText* text : found->second) all.visible.push_back(calleeOf(*text));
    all.namesakes = all.visible;
    return entry->second = &all;
}

std::vector<const syntax::Callee*> FunctionReader::functionsOf(SourceLocation brace) {
    std::vector<const syntax::Callee*> all;
    if (const auto found = outline_->functionsOfStructs.find(brace);
        found != outline_->functionsOfStructs.end())
        for (const FunctionText* text : found->second) all.push_back(calleeOf(*text));
    return all;
}

const syntax::Callee* FunctionReader::calleeOf(const FunctionText& text) {
    const syntax::Callee*& callee = callees_[&text];
    if (callee) return callee;
    return callee = &result_.unit.callees.emplace_back(syntax::Callee{
               .kind = kindOf(text),
               .name = text.name,
               .location = text.nameToken->location,
               .space = text.space,
               .isConst = text.isConst,
               .isExplicit = text.isExplicit,
               .isDefined = !text.body.empty() || text.isDefaulted,
               .isDefaulted = text.isDefaulted,
               .isDeleted = text.isDeleted,
               .isOutsideItsStruct = text.owner && !text.qualifier.empty(),
               .mayTakeValues = [&text](size_t count) { return text.mayTakeValues(count); },
               .mayTakeEnums = [&text](const auto& names) { return text.mayTakeEnums(names); },
               .signature = [this,
                             &text] { return isReadable(text) ? &signatureOf(text) : nullptr; },
               .definition = [this, &text]() -> const syntax::Function& {
                   return definitionOf(text);
               }});
}

bool FunctionReader::within(const FunctionText& text,
                            const std::function<void(const clang::CXXMethodDecl&)>& read) {
    const auto method = outline_->functions.find(&text);
    const auto owner = outline_->structs.find(text.owner ? text.owner->brace : SourceLocation{});
    if (method == outline_->functions.end() || (text.owner && owner == outline_->structs.end())) {
        error(text.nameToken->location,
              text.isWithinLimits ? "kernels cannot use this kind of function"
                                  : "this function is too long or nests too deeply for a kernel");
        return false;
    }
    const clang::TemplateParameterList* outer =
        method->second->getParent()->getDescribedTemplateParams();
    owner_ = text.owner ? owner->second : nullptr;
    ownersParameterCount_ = outer ? outer->size() : 0;
    const int faultsBefore = result_.errorCount + result_.gapCount;
    isInHostFunction_ = true;
    read(*method->second);
    isInHostFunction_ = false;
    return result_.errorCount + result_.gapCount == faultsBefore;
}

syntax::Function& FunctionReader::signatureOf(const FunctionText& text) {
    if (const auto found = signatures_.find(&text); found != signatures_.end())
        return *found->second;
    syntax::Function& function = result_.unit.hostFunctions.emplace_back(
        syntax::Function{text.name, text.nameToken->location});
    signatures_[&text] = &function;
    function.isBroken = !within(text, [&](const clang::CXXMethodDecl& method) {
        function.typeParameters =
            templateParameters(method.getParent()->getDescribedTemplateParams());
        self_ = nullptr;
        readParameters(method, function);
        const clang::QualType result = method.getReturnType();
        function.returnsReference = result->isLValueReferenceType();
        function.returnsConst = result.getNonReferenceType().isConstQualified();
        function.returnType =
            type(function.returnsReference ? result.getNonReferenceType() : result,
                 method.getLocation());
    });
    return function;
}

// A reader of its own keeps the faults out of sight, also those of the types that it meets.
bool FunctionReader::isReadable(const FunctionText& text) {
    const auto [entry, isNew] = areReadable_.try_emplace(&text);
    if (isNew) {
        SilentDiagnostics silence(diagnostics_);
        entry->second = !another(silence)->signatureOf(text).isBroken;
    }
    return entry->second;
}

const syntax::Function& FunctionReader::definitionOf(const FunctionText& text) {
    syntax::Function& function = signatureOf(text);
    if (!result_.usedFunctions.emplace(text.nameToken, &function).second) return function;
    result_.usedDeclarations.push_back(function.location);
    function.isBroken |= !within(text, [&](const clang::CXXMethodDecl& method) {
        self_ = nullptr;
        if (kindOf(text) == CalleeKind::Method || kindOf(text) == CalleeKind::Constructor)
            self_ =
                &result_.unit.variables.emplace_back(syntax::Variable{.name = "*this",
                                                                      .location = function.location,
                                                                      .isConst = text.isConst,
                                                                      .isLocal = true});
        function.self = self_;
        function.body = statement(method.getBody(), 0);
    });
    if (function.isBroken || kindOf(text) != CalleeKind::Constructor) return function;
    std::vector<syntax::Statement>& body = function.body.body;
    const size_t count = std::min(splitAtCommas(text.initializers).size(), body.size());
    for (size_t index = 0; index < count; ++index)
        function.initializers.push_back(body[index].expressions.at(0));
    body.erase(body.begin(), body.begin() + static_cast<ptrdiff_t>(count));
    return function;
}

} // namespace brook::frontend
