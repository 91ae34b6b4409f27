#include "frontend/syntax/read_syntax.h"

#include "frontend/scan/foreign_names.h"
#include "frontend/scan/limits.h"
#include "frontend/scan/types.h"
#include "frontend/syntax/function_reader.h"
#include "support/text.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/StmtCXX.h>

namespace brook::frontend {
namespace {

using llvm::dyn_cast;
using llvm::isa;
using syntax::Expression;
using syntax::Operator;
using syntax::Statement;
using ExpressionKind = Expression::Kind;
using StatementKind = Statement::Kind;

Operator operatorOf(clang::BinaryOperatorKind kind) {
    switch (kind) {
    case clang::BO_Add: return Operator::Add;
    case clang::BO_Sub: return Operator::Subtract;
    case clang::BO_Mul: return Operator::Multiply;
    case clang::BO_Div: return Operator::Divide;
    case clang::BO_Rem: return Operator::Remainder;
    case clang::BO_Shl: return Operator::ShiftLeft;
    case clang::BO_Shr: return Operator::ShiftRight;
    case clang::BO_And: return Operator::BitAnd;
    case clang::BO_Or: return Operator::BitOr;
    case clang::BO_Xor: return Operator::BitXor;
    case clang::BO_LT: return Operator::Less;
    case clang::BO_LE: return Operator::LessOrEqual;
    case clang::BO_GT: return Operator::Greater;
    case clang::BO_GE: return Operator::GreaterOrEqual;
    case clang::BO_EQ: return Operator::Equal;
    case clang::BO_NE: return Operator::NotEqual;
    case clang::BO_LAnd: return Operator::And;
    case clang::BO_LOr: return Operator::Or;
    case clang::BO_Comma: return Operator::Comma;
    default: return Operator::None;
    }
}

class Reader final : public FunctionReader {
public:
    using FunctionReader::FunctionReader;

private:
    std::unique_ptr<FunctionReader> another(Diagnostics& diagnostics) const override {
        return std::make_unique<Reader>(context_, desugared_, outline_, diagnostics);
    }

    const Expression* add(Expression expression) {
        return &result_.unit.expressions.emplace_back(std::move(expression));
    }

    const Expression* invalid(clang::SourceLocation where, const std::string& message = {}) {
        if (message.empty())
            ++result_.gapCount;
        else
            error(fromClang(where), message);
        return add(Expression{ExpressionKind::Invalid, fromClang(where)});
    }

    const Expression* initializer(const clang::Expr* given,
                                  const syntax::Variable& variable) override {
        if (const auto* list = dyn_cast<clang::ParenListExpr>(given))
            return construct(variable.type, toClang(variable.location),
                             const_cast<clang::ParenListExpr*>(list)->exprs());
        allowLongDouble(given);
        return expression(given);
    }

    /// A literal such as 0.1L may be converted at once, but nothing is computed in its type.
    void allowLongDouble(const clang::Expr* converted) {
        converted = converted->IgnoreParenImpCasts();
        if (const auto* sign = dyn_cast<clang::UnaryOperator>(converted))
            converted = sign->getSubExpr()->IgnoreParenImpCasts();
        convertedAtOnce_.insert(converted);
    }

    const Expression* node(ExpressionKind kind, clang::SourceLocation where,
                           llvm::ArrayRef<const clang::Expr*> operands,
                           Operator op = Operator::None) {
        Expression result{kind, fromClang(where), op};
        for (const clang::Expr* operand : operands) result.operands.push_back(expression(operand));
        if (op != Operator::None) result.overloads = operatorsAt(result.location);
        return add(std::move(result));
    }

    const Expression* construct(const syntax::Type* type, clang::SourceLocation where,
                                llvm::ArrayRef<const clang::Expr*> operands, bool isCast = false) {
        for (const clang::Expr* operand : operands) allowLongDouble(operand);
        Expression result = *node(ExpressionKind::Construct, where, operands);
        result.type = type;
        result.isCast = isCast;
        return add(std::move(result));
    }

    const Expression* literal(const clang::Expr& given, bool mayBeLongDouble) {
        using ir::Scalar;
        Expression result{ExpressionKind::Literal, fromClang(given.getExprLoc())};
        const clang::QualType type = given.getType();
        const auto* floating = dyn_cast<clang::FloatingLiteral>(&given);
        if (type == context_.LongDoubleTy && !mayBeLongDouble)
            return invalid(given.getExprLoc(),
                           "kernels cannot compute in 'long double'; leave out the suffix L");
        if (floating && (type == context_.FloatTy || type == context_.DoubleTy ||
                         type == context_.LongDoubleTy)) {
            result.value =
                ir::Constant::fromDouble(type == context_.FloatTy ? Scalar::F32 : Scalar::F64,
                                         floating->getValueAsApproximateDouble());
        } else if (const auto integer = given.getIntegerConstantExpr(context_);
                   integer && !type->isBitIntType()) {
            const auto bytes =
                static_cast<uint32_t>(context_.getTypeSizeInChars(type).getQuantity());
            const Scalar scalar =
                integer->isSigned() ? ir::signedOfSize(bytes) : ir::unsignedOfSize(bytes);
            result.value = ir::Constant::fromBits(type->isBooleanType() ? Scalar::Bool : scalar,
                                                  integer->extOrTrunc(64).getZExtValue());
        } else {
            return invalid(given.getExprLoc(), "kernels cannot use this kind of literal");
        }
        return add(std::move(result));
    }

    const Expression* self(clang::SourceLocation where) {
        if (!self_) return invalid(where, "this function has no object");
        return add(
            {.kind = ExpressionKind::Variable, .location = fromClang(where), .variable = self_});
    }

    /// A member of the struct whose function is being read.
    const Expression* ownName(const clang::NamedDecl& placeholder, clang::SourceLocation where) {
        const std::string text = placeholder.getNameAsString();
        if (text == initializedObject) return self(where);
        if (text == thisObject) return invalid(where, noPointers);
        if (isa<clang::FunctionTemplateDecl>(placeholder) && owner_)
            return add({.kind = ExpressionKind::Scoped,
                        .location = fromClang(where),
                        .name = text,
                        .type = tagType(*owner_, where)});
        const clang::NamedDecl* found = ownMember(text);
        if (!found)
            return invalid(where,
                           concat(quoted(text), " is a variable of the host, and not const"));
        if (!isa<clang::FieldDecl>(found)) return name(*found, where);
        return add({.kind = ExpressionKind::Member,
                    .location = fromClang(where),
                    .operands = {self(where)},
                    .name = text});
    }

    const Expression* name(const clang::NamedDecl& declaration, clang::SourceLocation where,
                           std::span<const syntax::Function* const> otherKernels = {}) {
        // Clang has taken a refused name for a misspelling of a function.
        if (isBuiltin(declaration) && desugared_.refusals.contains(fromClang(where)))
            return invalid(where);
        if (isPlaceholder(declaration)) return ownName(declaration, where);
        Expression result{ExpressionKind::Builtin, fromClang(where)};
        if (isBuiltin(declaration)) {
            result.name = unqualified(declaration.getNameAsString());
            if (isa<clang::FunctionTemplateDecl>(declaration))
                result.kind = ExpressionKind::Overloaded;
            if (const auto found = desugared_.assertions.find(result.location);
                found != desugared_.assertions.end())
                result.text = found->second;
            result.overloads = overloadsAt(result.location, {});
            result.lessThan = operatorsNamed("operator<");
        } else if (const syntax::Function* kernel = kernelOf(declaration)) {
            result.kind = ExpressionKind::Function;
            result.function = kernel;
            result.name = unqualified(kernel->name);
            std::vector<const syntax::Function*> kernels{kernel};
            kernels.insert(kernels.end(), otherKernels.begin(), otherKernels.end());
            result.overloads = overloadsAt(result.location, kernels);
        } else if (const auto* number = dyn_cast<clang::NonTypeTemplateParmDecl>(&declaration)) {
            result.kind = ExpressionKind::TemplateConstant;
            result.type = templateParameter(number->getDepth(), number->getIndex());
            result.typeArguments = {type(number->getType(), where)};
        } else if (isa<clang::VarDecl, clang::EnumConstantDecl>(declaration)) {
            result.kind = ExpressionKind::Variable;
            result.variable = variable(llvm::cast<clang::ValueDecl>(declaration));
        } else {
            return invalid(where, concat(quoted(unqualified(declaration.getNameAsString())),
                                         " belongs to the host"));
        }
        return add(std::move(result));
    }

    const Expression* withArguments(const Expression* name,
                                    llvm::ArrayRef<clang::TemplateArgumentLoc> given) {
        if (given.empty()) return name;
        Expression result = *name;
        for (const clang::TemplateArgumentLoc& argument : given)
            result.typeArguments.push_back(
                templateArguments(argument.getArgument(), argument.getLocation())[0]);
        return add(std::move(result));
    }

    const Expression* unresolvedName(const clang::OverloadExpr& given) {
        const clang::SourceLocation where = given.getExprLoc();
        if (const auto refused = desugared_.refusals.find(fromClang(where));
            given.getNumDecls() == 0 && refused != desugared_.refusals.end()) {
            diagnostics_.refuse(refused->first, refused->second);
            ++result_.errorCount;
            return add(Expression{ExpressionKind::Invalid, refused->first});
        }
        if (const std::string word = given.getName().getAsString(); given.getNumDecls() == 0)
            return invalid(
                where,
                messageOnUnknownName(
                    word, concat(quoted(word), " is neither a kernel nor a built-in function")));
        std::vector<const syntax::Function*> others;
        for (const clang::NamedDecl* each : llvm::drop_begin(given.decls()))
            if (const syntax::Function* kernel = kernelOf(*each)) others.push_back(kernel);
        return withArguments(name(**given.decls_begin(), where, others),
                             given.template_arguments());
    }

    const Expression* scopedName(const clang::DependentScopeDeclRefExpr& given) {
        const clang::SourceLocation where = given.getExprLoc();
        Expression result{.kind = ExpressionKind::Scoped,
                          .location = fromClang(where),
                          .name = given.getDeclName().getAsString(),
                          .type = scopeOf(*given.getQualifier(), where)};
        if (result.type->lookUp) result.variable = result.type->lookUp(result.name).constant;
        if (result.variable) result.kind = ExpressionKind::Variable;
        return withArguments(add(std::move(result)), given.template_arguments());
    }

    static bool isThis(const clang::Expr* given) {
        const auto* named = dyn_cast<clang::DeclRefExpr>(given->IgnoreParenImpCasts());
        return named && named->getDecl()->getNameAsString() == thisObject;
    }

    const Expression* member(const clang::Expr* base, const clang::DeclarationNameInfo& name,
                             bool isArrow) {
        if (base->isImplicitCXXThis())
            return invalid(name.getLoc(), "kernels cannot use a member's value without an object");
        if (isArrow && !isThis(base)) return invalid(name.getLoc(), noPointers);
        return add({.kind = ExpressionKind::Member,
                    .location = fromClang(name.getLoc()),
                    .operands = {isArrow ? self(name.getLoc()) : expression(base)},
                    .name = unqualified(name.getAsString())});
    }

    const Expression* call(const clang::CallExpr& given) {
        const auto* callee = dyn_cast<clang::DeclRefExpr>(given.getCallee()->IgnoreImplicit());
        if (callee && callee->getDecl()->getNameAsString() == literalWrapper)
            return given.containsErrors()
                       ? invalid(given.getExprLoc())
                       : literal(*given.getArg(0), convertedAtOnce_.contains(&given));
        std::vector<const clang::Expr*> operands{given.getCallee()};
        operands.insert(operands.end(), given.getArgs(), given.getArgs() + given.getNumArgs());
        return node(ExpressionKind::Call, given.getExprLoc(), operands);
    }

    const Expression* unary(const clang::UnaryOperator& given) {
        const clang::SourceLocation where = given.getOperatorLoc();
        if (given.isIncrementDecrementOp())
            return node(given.isPostfix() ? ExpressionKind::PostIncrement
                                          : ExpressionKind::Increment,
                        where, {given.getSubExpr()},
                        given.isIncrementOp() ? Operator::Add : Operator::Subtract);
        const auto apply = [&](Operator op) {
            return node(ExpressionKind::Unary, where, {given.getSubExpr()}, op);
        };
        switch (given.getOpcode()) {
        case clang::UO_Plus: return apply(Operator::Add);
        case clang::UO_Minus: return apply(Operator::Subtract);
        case clang::UO_Not: return apply(Operator::BitNot);
        case clang::UO_LNot: return apply(Operator::Not);
        default:
            return given.getOpcode() == clang::UO_Deref && isThis(given.getSubExpr())
                       ? self(where)
                       : invalid(where, noPointers);
        }
    }

    const Expression* binary(const clang::BinaryOperator& given) {
        if (given.isPtrMemOp()) return invalid(given.getOperatorLoc(), noPointers);
        const auto kind = given.isCompoundAssignmentOp()
                              ? clang::BinaryOperator::getOpForCompoundAssignment(given.getOpcode())
                              : given.getOpcode();
        return node(given.isAssignmentOp() ? ExpressionKind::Assign : ExpressionKind::Binary,
                    given.getOperatorLoc(), {given.getLHS(), given.getRHS()}, operatorOf(kind));
    }

    const Expression* expression(const clang::Expr* given) override {
        given = given->IgnoreParenImpCasts();
        if (const auto* e = dyn_cast<clang::BinaryOperator>(given)) return binary(*e);
        const clang::SourceLocation where = given->getExprLoc();
        if (const auto* e = dyn_cast<clang::UnaryOperator>(given)) return unary(*e);
        if (const auto* e = dyn_cast<clang::CallExpr>(given)) return call(*e);
        if (const auto* e = dyn_cast<clang::DeclRefExpr>(given)) return name(*e->getDecl(), where);
        if (const auto* e = dyn_cast<clang::OverloadExpr>(given)) return unresolvedName(*e);
        if (const auto* e = dyn_cast<clang::MemberExpr>(given))
            return member(e->getBase(), e->getMemberNameInfo(), e->isArrow());
        if (const auto* e = dyn_cast<clang::CXXDependentScopeMemberExpr>(given);
            e && !e->isImplicitAccess())
            return withArguments(member(e->getBase(), e->getMemberNameInfo(), e->isArrow()),
                                 e->template_arguments());
        if (const auto* e = dyn_cast<clang::ArraySubscriptExpr>(given))
            return node(ExpressionKind::Subscript, e->getLHS()->getExprLoc(),
                        {e->getLHS(), e->getRHS()});
        if (const auto* e = dyn_cast<clang::ConditionalOperator>(given))
            return node(ExpressionKind::Conditional, e->getQuestionLoc(),
                        {e->getCond(), e->getTrueExpr(), e->getFalseExpr()});
        if (const auto* e = dyn_cast<clang::InitListExpr>(given)) {
            for (const clang::Expr* item : e->inits()) allowLongDouble(item);
            return node(ExpressionKind::List, where, e->inits());
        }
        return lessCommonExpression(given, where);
    }

    const Expression* lessCommonExpression(const clang::Expr* given, clang::SourceLocation where) {
        if (const auto* e = dyn_cast<clang::ExplicitCastExpr>(given))
            return construct(type(e->getTypeAsWritten(), where), where, {e->getSubExpr()}, true);
        if (const auto* e = dyn_cast<clang::DependentScopeDeclRefExpr>(given))
            return scopedName(*e);
        if (const auto* e = dyn_cast<clang::CXXUnresolvedConstructExpr>(given))
            return construct(type(e->getTypeAsWritten(), where), where,
                             {e->arg_begin(), e->arg_end()});
        if (const auto* e = dyn_cast<clang::CompoundLiteralExpr>(given))
            return construct(type(e->getTypeSourceInfo()->getType(), where), where,
                             {e->getInitializer()});
        if (const auto* e = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(given)) {
            if (!e->isArgumentType())
                return node(ExpressionKind::SizeOf, where, {e->getArgumentExpr()});
            return add(Expression{.kind = ExpressionKind::SizeOf,
                                  .location = fromClang(where),
                                  .type = type(e->getArgumentType(), where)});
        }
        if (isa<clang::LambdaExpr>(given)) return invalid(where, "kernels cannot use lambdas");
        if (isa<clang::DesignatedInitExpr>(given))
            return invalid(where,
                           "kernels cannot name members in a list; give the values in order");
        if (given->containsErrors()) return invalid(where);
        if (const auto* e = dyn_cast<clang::StringLiteral>(given); e && e->getCharByteWidth() == 1)
            return add(Expression{.kind = ExpressionKind::String,
                                  .location = fromClang(where),
                                  .text = e->getString().str()});
        return invalid(where, "kernels cannot use this kind of expression");
    }

    const Expression* optional(const clang::Expr* given) {
        return given ? expression(given) : nullptr;
    }

    Statement refuse(const clang::Stmt& given, const std::string& message) {
        return {StatementKind::Expression,
                fromClang(given.getBeginLoc()),
                {invalid(given.getBeginLoc(), message)}};
    }

    /// Appends a statement, with its case labels and each of its variables as statements of their
    /// own.
    void flatten(const clang::Stmt* given, int depth, std::vector<Statement>& statements) {
        while (const auto* label = llvm::dyn_cast_if_present<clang::SwitchCase>(given)) {
            Statement& marker = statements.emplace_back(
                Statement{StatementKind::Case, fromClang(label->getKeywordLoc())});
            if (const auto* valued = dyn_cast<clang::CaseStmt>(label)) {
                marker.expressions = {
                    valued->getRHS() ? invalid(valued->getEllipsisLoc(), "a case has one value")
                                     : expression(valued->getLHS())};
            }
            given = label->getSubStmt();
        }
        const auto* declarations = llvm::dyn_cast_if_present<clang::DeclStmt>(given);
        if (!declarations) {
            statements.push_back(statement(given, depth));
            return;
        }
        for (const clang::Decl* declaration : declarations->decls())
            if (const auto* declared = dyn_cast<clang::VarDecl>(declaration))
                statements.push_back({.kind = StatementKind::Declare,
                                      .location = fromClang(declared->getLocation()),
                                      .variable = variable(*declared)});
    }

    Statement ifStatement(const clang::IfStmt* given, int depth) {
        Statement result{StatementKind::If, fromClang(given->getIfLoc())};
        const clang::Stmt* rest = given;
        for (; given; given = llvm::dyn_cast_if_present<clang::IfStmt>(rest)) {
            if (given->getInit() || given->getConditionVariable())
                return refuse(*given, "a condition cannot declare a variable");
            result.expressions.push_back(expression(given->getCond()));
            result.isConstant.push_back(
                desugared_.constantIfs.contains(fromClang(given->getIfLoc())));
            result.body.push_back(statement(given->getThen(), depth));
            rest = given->getElse();
        }
        if (rest) result.body.push_back(statement(rest, depth));
        return result;
    }

    template <typename Loop> Statement loop(const Loop& given, const clang::Expr* step, int depth) {
        if (given.getConditionVariable())
            return refuse(given, "a condition cannot declare a variable");
        return {StatementKind::While,
                fromClang(given.getBeginLoc()),
                {optional(given.getCond()), optional(step)},
                {statement(given.getBody(), depth)}};
    }

    Statement switchStatement(const clang::SwitchStmt& given, int depth) {
        if (given.getInit() || given.getConditionVariable())
            return refuse(given, "a condition cannot declare a variable");
        Statement body = statement(given.getBody(), depth);
        Statement result{
            StatementKind::Switch, fromClang(given.getSwitchLoc()), {expression(given.getCond())}};
        if (body.kind == StatementKind::Block) result.body = std::move(body.body);
        return result;
    }

    Statement statement(const clang::Stmt* given, int depth) override {
        if (!given || isa<clang::NullStmt>(given)) return {};
        if (!isa<clang::CompoundStmt>(given) && ++depth > limits::nesting)
            return refuse(*given, concat("statements may nest at most ", limits::nesting, " deep"));
        if (const auto* e = dyn_cast<clang::Expr>(given)) {
            const Expression* value = expression(e);
            return {StatementKind::Expression, value->location, {value}};
        }
        Statement result{StatementKind::Block, fromClang(given->getBeginLoc())};
        if (const auto* block = dyn_cast<clang::CompoundStmt>(given)) {
            for (const clang::Stmt* nested : block->body()) flatten(nested, depth, result.body);
        } else if (isa<clang::DeclStmt, clang::SwitchCase>(given)) {
            flatten(given, depth, result.body);
        } else if (const auto* counted = dyn_cast<clang::ForStmt>(given)) {
            flatten(counted->getInit(), depth, result.body);
            result.body.push_back(loop(*counted, counted->getInc(), depth));
        } else {
            result = jumpOrBranch(*given, depth);
        }
        return result;
    }

    Statement jumpOrBranch(const clang::Stmt& given, int depth) {
        const SourceLocation where = fromClang(given.getBeginLoc());
        if (const auto* s = dyn_cast<clang::IfStmt>(&given)) return ifStatement(s, depth);
        if (const auto* s = dyn_cast<clang::WhileStmt>(&given)) return loop(*s, nullptr, depth);
        if (const auto* s = dyn_cast<clang::DoStmt>(&given))
            return {StatementKind::DoWhile,
                    where,
                    {expression(s->getCond()), nullptr},
                    {statement(s->getBody(), depth)}};
        if (const auto* s = dyn_cast<clang::SwitchStmt>(&given)) return switchStatement(*s, depth);
        if (const auto* s = dyn_cast<clang::ReturnStmt>(&given))
            return s->getRetValue()
                       ? Statement{StatementKind::Return, where, {expression(s->getRetValue())}}
                       : Statement{StatementKind::Return, where};
        if (const auto* s = dyn_cast<clang::LabelStmt>(&given))
            return statement(s->getSubStmt(), depth);
        if (const auto* s = dyn_cast<clang::AttributedStmt>(&given))
            return statement(s->getSubStmt(), depth);
        if (isa<clang::BreakStmt>(given)) return {StatementKind::Break, where};
        if (isa<clang::ContinueStmt>(given)) return {StatementKind::Continue, where};
        if (const auto* s = dyn_cast<clang::CXXForRangeStmt>(&given); s && !s->getInit())
            return {StatementKind::ForEach,
                    where,
                    {expression(s->getRangeInit())},
                    {statement(s->getBody(), depth)},
                    variable(*s->getLoopVariable())};
        return refuse(given, isa<clang::GotoStmt>(given)
                                 ? "kernels cannot use 'goto'"
                                 : "kernels cannot use this kind of statement");
    }

    std::set<const clang::Expr*> convertedAtOnce_;
};

} // namespace

std::shared_ptr<const ReadSyntax> readSyntax(clang::ASTContext& context, const Desugared& desugared,
                                             Diagnostics& diagnostics) {
    const auto reader =
        std::make_shared<Reader>(context, desugared, outlineOf(context, desugared), diagnostics);
    reader->readKernels();
    return {reader, &reader->result()};
}

} // namespace brook::frontend
