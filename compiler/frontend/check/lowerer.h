// Types one kernel, or one constant, and builds its IR as it goes. A fault abandons its statement
// only, so that one run reports several. The parts are in statements.cpp, declarations.cpp,
// expressions.cpp, accesses.cpp, calls.cpp, directives.cpp, joining_functions.cpp and messages.cpp.
#pragma once

#include "frontend/check/arithmetic.h"
#include "frontend/check/checker.h"
#include "frontend/check/format.h"
#include "frontend/scan/joining_functions.h"
#include "ir/builtins.h"

#include <array>

namespace brook::frontend {

class Lowerer {
public:
    Lowerer(Checker& checker, Rules rules)
        : checker_(checker), diagnostics_(checker.diagnostics()),
          arithmetic_(b_, diagnostics_, rules) {}

    /// Fills in the routine's function.
    void lower(Routine& routine);
    KnownValue evaluate(const syntax::Expression& expression);
    KnownValue evaluate(const syntax::Variable& constant);

private:
    using Expression = syntax::Expression;
    using Statement = syntax::Statement;

    /// An initializer, evaluated but not yet fitted to a type.
    struct Item {
        SourceLocation location{};
        std::optional<Operand> value{};
        std::vector<Item> list{};
    };
    struct Argument;

    // statements.cpp
    void statement(const Statement& statement);
    void lowerStatement(const Statement& statement);
    ir::Value condition(const Expression& expression);
    void lowerIf(const Statement& statement);
    void lowerLoop(const Statement& statement);
    void lowerSwitch(const Statement& statement);
    ir::Value firstCaseToRun(const Statement& statement);
    void lowerReturn(const Statement& statement);

    // declarations.cpp
    void declare(const syntax::Variable& variable);
    Operand initialValue(const syntax::Variable& variable);
    Item item(const Expression& expression);
    /// The value of whatever an initializer leaves out.
    ir::Values defaultValue(const Type& type, SourceLocation where);
    [[noreturn]] void refuseConstructor(const Type& type, SourceLocation where);
    ir::Values fit(const Item& item, const Type& type);
    ir::Values fitComponents(std::span<const Item>& items, const Type& type, SourceLocation where);
    ir::Values fitNext(std::span<const Item>& items, const Type& type, SourceLocation where);
    ir::Values fitParts(std::span<const Item>& items, const Type& type, SourceLocation where);
    std::optional<std::vector<ir::Constant>> constantsOf(const Operand& value) const;
    KnownValue known(const Operand& value, SourceLocation where) const;

    // expressions.cpp
    Operand value(const Expression& expression);
    Operand builtinConstant(const Expression& expression);
    std::vector<const Expression*> componentsOfLiteral(const Expression& cast);
    Operand construct(const Expression& expression);
    Operand binary(const Expression& expression);
    Operand logical(const Expression& expression);
    Operand conditional(const Expression& expression);
    Operand branch(ir::Value condition, std::array<ir::Block, 2> blocks,
                   const std::array<Operand, 2>& arms, SourceLocation where);
    Operand assign(const Expression& expression);
    Operand sizeOf(const Expression& expression);

    // accesses.cpp
    Place place(const Expression& expression);
    Place writablePlace(const Expression& expression);
    Place variable(const Expression& expression);
    Place member(const Expression& expression);
    Place subscript(const Expression& expression);
    Place arrayElement(int parameter, std::span<const Expression* const>& subscripts);
    /// The index of the parameter that the expression names, or -1.
    int parameterNamedBy(const Expression& expression) const;

    // calls.cpp
    Operand call(const Expression& expression);
    Operand callBuiltin(const Expression& expression);
    void tellOfHostFunction(const Expression& callee);
    Operand callLibrary(const Expression& expression, const ir::Builtin& builtin);
    Operand positionIn(int parameter);
    Operand callKernel(const Expression& expression);
    Argument evaluateArgument(const Expression& expression, const syntax::Variable& parameter);
    std::vector<Type> deduceTypes(const Expression& call, const std::vector<Argument>& arguments);
    void fitArgument(Argument& argument, const Routine& callee, size_t index);
    std::optional<ir::Values> bindInCallee(const ir::Instruction& instruction,
                                           const ir::Values& operands, Argument& argument);
    void requireArguments(const Expression& call, const std::string& name, size_t count);

    // directives.cpp
    /// Nothing if the call is of another built-in.
    std::optional<Operand> callDirective(const Expression& call);
    void setGroupSize(const Expression& call);
    int packedParameterOf(const Expression& call);
    void push(const Expression& call);

    // joining_functions.cpp
    Operand callAtomic(const Expression& call, const JoiningFunction& function);
    ir::Value updateAtomically(const Place& target, ir::Join join, const ir::Values& operands,
                               SourceLocation where);
    Operand callInGroup(const Expression& call, const JoiningFunction& function);

    // messages.cpp
    void print(const Expression& call);
    void addConversion(const FormatPart& part, const Expression& argument, ir::Message& message,
                       ir::Values& values);
    void assertTrue(const Expression& call);

    Checker& checker_;
    Diagnostics& diagnostics_;
    ir::Builder b_;
    Arithmetic arithmetic_;
    const Routine* routine_ = nullptr; ///< Null while evaluating a constant.
    std::map<const syntax::Variable*, Place> places_;
    std::optional<Place> returnValue_;
    std::map<int, int> pushesLeft_; ///< A variable for each parameter that has a limit.
    int groupSize_ = 0;
    std::array<int, 3> groupBox_{};
    int returnLabel_ = -1;
    int breakLabel_ = -1;
    int continueLabel_ = -1;
    bool hasFault_ = false;
};

} // namespace brook::frontend
