// Types one kernel, or one constant, and builds its IR as it goes. A fault abandons its statement
// only, so that one run reports several. Its parts are in the files that are named below.
#pragma once

#include "frontend/check/arithmetic.h"
#include "frontend/check/checker.h"
#include "frontend/check/format.h"
#include "frontend/check/overloads.h"
#include "frontend/scan/joining_functions.h"
#include "ir/builtins.h"

#include <array>

namespace brook::frontend {

size_t countReturns(const syntax::Statement& statement);

class Lowerer {
public:
    Lowerer(Checker& checker, Rules rules)
        : checker_(checker), diagnostics_(checker.diagnostics()), resolver_(checker),
          arithmetic_(b_, diagnostics_, rules) {}

    /// Fills in the routine's function.
    void lower(Routine& routine);
    KnownValue evaluate(const syntax::Expression& expression);
    KnownValue evaluate(const syntax::Variable& constant);

private:
    using Expression = syntax::Expression;
    using Statement = syntax::Statement;

    /// An initializer or an argument, evaluated but not yet fitted to a type. It is a list if it
    /// has no value, place or array.
    struct Item {
        SourceLocation location{};
        std::optional<Operand> value{};
        std::vector<Item> list{};
        std::optional<Place> place{};
        int array = -1; ///< A gather or scatter parameter of the kernel.
    };
    /// Of the kernel, or of one call of a host function.
    struct Frame {
        const Frame* caller = nullptr;
        const syntax::Function* function = nullptr;
        const std::vector<Type>* types = nullptr;
        std::map<const syntax::Variable*, Place> places{};
        std::map<const syntax::Variable*, int> arrays{}; ///< Which parameter of the kernel each is.
        /// The arguments of a call, which were needed to choose its function.
        std::map<const Expression*, Item> evaluated{};
        std::optional<Type> returnType{}; ///< An `auto` is open until the first return.
        std::optional<Place> returnValue{};
        Alternatives returnedPlaces{};
        int returnLabel = -1;
        int breakLabel = -1;
        int continueLabel = -1;
    };
    struct Argument;

    // statements.cpp
    void statement(const Statement& statement);
    void lowerStatement(const Statement& statement);
    ir::Value condition(const Expression& expression);
    void lowerIf(const Statement& statement);
    void lowerBodyOfLoop(const Statement& loop, int done);
    void lowerForEach(const Statement& statement);
    void lowerLoop(const Statement& statement);
    void lowerSwitch(const Statement& statement);
    ir::Value firstCaseToRun(const Statement& statement);
    bool isTooLong() const;
    void reportLength(const syntax::Function& innermost);

    // declarations.cpp
    void declare(const syntax::Variable& variable);
    void declareShared(const syntax::Variable& variable);
    bool startsAtZero(const Type& type, SourceLocation where);
    void declareAs(const syntax::Variable& variable, const Item& given);
    void declareReference(const syntax::Variable& variable);
    Operand initialValue(const syntax::Variable& variable);
    Item item(const Expression& expression);
    /// The value of whatever an initializer leaves out.
    ir::Values defaultValue(const Type& type, SourceLocation where);
    ir::Values defaultValue(const Member& member, SourceLocation where);
    ir::Values fit(const Item& item, const Type& type);
    ir::Values fitComponents(std::span<const Item>& items, const Type& type, SourceLocation where);
    ir::Values fitNext(std::span<const Item>& items, const Type& type, SourceLocation where);
    ir::Values fitParts(std::span<const Item>& items, const Type& type, SourceLocation where);
    std::optional<std::vector<ir::Constant>> constantsOf(const Operand& value) const;
    KnownValue known(const Operand& value, SourceLocation where) const;

    // expressions.cpp
    Operand value(const Expression& expression);
    Operand valueOf(const Item& item);
    Operand builtinConstant(const Expression& expression);
    Operand templateConstant(const Expression& expression);
    Place unary(const Expression& expression);
    Place binary(const Expression& expression);
    /// Fails in a function that the host shares, since the host's vectors cannot be `how`.
    void requireKernel(const std::string& how, SourceLocation where);
    Place logical(const Expression& expression);
    Place conditional(const Expression& expression, bool isReferred);
    Operand branch(ir::Value condition, std::array<ir::Block, 2> blocks,
                   const std::array<Operand, 2>& arms, SourceLocation where);
    Place assign(const Expression& expression, bool isReferred);
    Operand sizeOf(const Expression& expression);

    // construction.cpp
    std::vector<const Expression*> componentsOfLiteral(const Expression& cast);
    Operand construct(const Expression& expression);
    Operand construct(const Type& type, std::span<const Expression* const> operands,
                      SourceLocation where);
    /// The item must have its value.
    Operand converted(const Item& item, const Type& type, bool isExplicit = false);
    Operand callConstructor(const Type& type, std::span<const Item> arguments,
                            SourceLocation where);
    Place runConstructor(const syntax::Function& constructor, const Type& type);

    // accesses.cpp
    Place place(const Expression& expression);
    void requireWritable(const Place& target, SourceLocation where);
    Place writablePlace(const Expression& expression);
    Place variable(const Expression& expression);
    Place placeOf(const syntax::Variable& constant, SourceLocation use);
    Place constantOf(const Type& owner, const Expression& name);
    Place memberOf(const Place& whole, const Expression& name);
    Place subscript(const Expression& expression);
    Place arrayElement(int parameter, std::span<const Expression* const>& subscripts);
    /// The index of the parameter that the expression names, or -1.
    int parameterNamedBy(const Expression& expression) const;

    // named_calls.cpp
    Place call(const Expression& expression);
    std::optional<Choice> chooseBesideKernels(const OverloadedCall& call);
    std::optional<Choice> rivalOfBuiltin(OverloadedCall call);

    // function_calls.cpp
    /// Like `item`, but it loads only scalars and vectors, and takes arrays.
    Item argument(const Expression& expression, bool mayBeReferred = false);
    Item loaded(Item item);
    Offer offerOf(const Item& item) const;
    OverloadedCall callOf(std::string name, std::span<const Item> arguments, SourceLocation where,
                          std::span<const syntax::Type* const> types = {});
    Place callBest(const OverloadedCall& call, std::span<const Item> arguments,
                   const syntax::Overloads* overloads);
    Place callMethod(const Expression& call);
    void bindParameter(const syntax::Variable& parameter, const Item& given);
    void requireNoRecursion(const syntax::Function& function, const std::vector<Type>* types,
                            SourceLocation where);
    Place invoke(const Choice& choice, std::span<const Item> arguments,
                 const syntax::Overloads* overloads, SourceLocation where);
    Place runBody(const syntax::Function& function);
    Place returnedBy(const Statement& statement);
    void lowerReturn(const Statement& statement);

    // operator_calls.cpp
    /// Nothing if the operator is Brook's own.
    std::optional<Choice> chooseOperator(const Expression& expression,
                                         std::span<const Item> operands);
    std::optional<Place> callOperator(const Expression& expression, std::span<const Item> operands);
    Place callSubscript(std::span<const Item> operands, SourceLocation where);
    /// The enum that this call of a built-in gives, as C++'s `min`, `max` and `clamp` do.
    std::optional<Type> enumChosenBy(const Expression& callee, std::span<const Operand> inputs);

    // merging_calls.cpp
    Place runBodyBetweenBoundaries(const syntax::Function& function);

    // references.cpp
    Place held(const std::string& name, const Operand& value, bool isConst);
    Place boundTo(const Item& item, const std::string& name, const Type& type, bool isConst);
    void addAlternative(Alternatives& all, const Place& place, SourceLocation where);
    Place eitherOf(ir::Value condition, std::array<ir::Block, 2> blocks,
                   const std::array<Item, 2>& arms);
    /// Like `place`, but `c ? a : b` is one of its arms, and `a = b` is `a`, also if those are
    /// numbers.
    Place referred(const Expression& expression);

    // calls.cpp
    Operand callBuiltin(const Expression& expression);
    Operand callLibrary(const Expression& expression, const ir::Builtin& builtin);
    Operand positionIn(int parameter);
    Operand callKernel(const Expression& expression, const syntax::Function& function);
    Argument evaluateArgument(const Expression& expression, const syntax::Variable& parameter);
    std::vector<Type> deduceTypes(const Expression& call, const syntax::Function& function,
                                  const std::vector<Argument>& arguments);
    void fitArgument(Argument& argument, const Routine& callee, size_t index);
    std::optional<ir::Values> bindInCallee(const ir::Instruction& instruction,
                                           const ir::Values& operands, Argument& argument);
    void requireArguments(const Expression& call, const std::string& name, size_t count);

    // array_functions.cpp
    /// Of the kernel's parameter, or else of a local array.
    ir::Values extentsOf(int parameter, const std::optional<Place>& local, SourceLocation where);
    Operand extent(const Expression& call);
    Operand sample(const Expression& call);

    // directives.cpp
    /// Nothing if the call is of another built-in.
    std::optional<Operand> callDirective(const Expression& call);
    void setGroupSize(const Expression& call);
    int packedParameterOf(const Expression& call);
    void push(const Expression& call);
    void assertStatically(const Expression& call);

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
    OverloadResolver resolver_;
    ir::Builder b_;
    Arithmetic arithmetic_;
    const Routine* routine_ = nullptr; ///< Null while evaluating a constant.
    Frame frame_;
    std::map<int, int> pushesLeft_; ///< A variable for each parameter that has a limit.
    int groupSize_ = 0;
    std::array<int, 3> groupBox_{};
    size_t callCount_ = 0;
    int faultCount_ = 0;
};

} // namespace brook::frontend
