// Kernels as Clang parsed them: names are resolved, and nothing has a type yet.
#pragma once

#include "frontend/scan/declaration_text.h"
#include "frontend/scan/placement.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <set>
#include <utility>

namespace brook::frontend::syntax {

struct Callee;
struct Expression;
struct Function;
struct Type;
struct Variable;

/// What attributes and `#pragma pack` ask of a struct or a member.
struct Alignment {
    std::vector<const Expression*> atLeast{};
    bool isPacked = false;
    int atMost = 0; ///< For each member; zero if there is no limit.
};

struct TemplateParameter {
    std::string name;
    bool isConstant = false;
    const Type* otherwise = nullptr; ///< Its default.
};

/// What `Scope::name` is: a type, a constant, or neither.
struct ScopedName {
    const Type* type = nullptr;
    const Variable* constant = nullptr;
};

struct Type {
    enum class Kind : uint8_t {
        Invalid,
        Void,
        Numeric,
        Struct,
        Enum,
        Array,
        Parameter,
        Auto,
        Instance, ///< element<arguments>
        Nested, ///< element::name, where `element` is not known before its template arguments are.
        Constant, ///< No type, but a template's argument: the number `length`.
    };

    Kind kind = Kind::Invalid;
    ir::Scalar scalar = ir::Scalar::I32;
    int components = 1;
    std::string name{};
    std::vector<const Variable*> members{}; ///< Or enumerators.
    const Type* element = nullptr;          ///< Or the underlying type of an enum, if it names one.
    const Expression* length = nullptr;     ///< Null for `[]`.
    int index = 0;                          ///< Among the template parameters in force.
    bool isLocal = false;                   ///< A struct or an enum that a body declares.
    bool isScoped = false;                  ///< `enum class`
    Alignment alignment{};
    std::vector<const Type*> arguments{};

    // Of a struct or an enum.
    /// Its own, or those of the template in which it stands.
    std::vector<TemplateParameter> templateParameters{};
    std::string space{};         ///< Its namespace, as in "a::b::".
    const Type* outer = nullptr; ///< The struct in which an enum stands, if any.
    std::vector<const Callee*> functions{};
    std::function<ScopedName(const std::string&)> lookUp{};
};

/// One declaration of a function, as a call may choose it. Host code may hold anything, so a
/// function of the host is read, and its faults are reported, only when a call needs it.
struct Callee {
    enum class Kind : uint8_t { Kernel, Free, Friend, Method, StaticMethod, Constructor };

    Kind kind = Kind::Free;
    std::string name{};
    SourceLocation location{};
    std::string space{};
    bool isConst = false;
    bool isExplicit = false;
    bool isDefined = false;
    bool isDefaulted = false;
    bool isDeleted = false;
    bool isOutsideItsStruct = false;                   ///< It defines what the struct declares.
    std::function<bool(size_t count)> mayTakeValues{}; ///< See FunctionText.
    std::function<bool(const std::vector<std::string>& names)> mayTakeEnums{}; ///< Likewise.
    /// Perhaps without its body. Null, with no error, if kernels cannot use its types.
    std::function<const Function*()> signature{};
    std::function<const Function&()> definition{};
};

/// The functions that a name or an operator may call.
struct Overloads {
    std::vector<const Callee*> visible{};
    std::vector<const Callee*> namesakes{}; ///< In any namespace. Only arguments find these.
    std::vector<const Callee*> later{}; ///< Those of the namesakes that are declared after the use.
};

enum class Operator : uint8_t {
    None,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
    Comma,
    Not,
    BitNot,
};

/// Whether this binary operator takes integers only.
inline bool worksOnBits(Operator op) {
    using enum Operator;
    return op == ShiftLeft || op == ShiftRight || op == BitAnd || op == BitOr || op == BitXor;
}

inline bool compares(Operator op) {
    using enum Operator;
    return op == Less || op == LessOrEqual || op == Greater || op == GreaterOrEqual ||
           op == Equal || op == NotEqual;
}

/// "+" for Add.
inline std::string_view symbolOf(Operator op) {
    constexpr std::array symbols{"",  "+",  "-", "*",  "/",  "%",  "<<", ">>", "&", "|", "^",
                                 "<", "<=", ">", ">=", "==", "!=", "&&", "||", ",", "!", "~"};
    return symbols[static_cast<size_t>(op)];
}

struct Expression {
    enum class Kind : uint8_t {
        Invalid,    ///< Its fault has been reported.
        Literal,    ///< `value`; a double if it has no suffix.
        String,     ///< `text`
        Variable,   ///< `variable`
        Function,   ///< `function`, with any `typeArguments`
        Builtin,    ///< `name`. The `text` of an assert is its condition, unless NDEBUG is set.
        Overloaded, ///< `name`, which only `overloads` have, with any `typeArguments`
        Scoped,     ///< type::name, with any `typeArguments`
        TemplateConstant, ///< The value of the template parameter `type`.
        Member,           ///< operand.name, with any `typeArguments`
        Subscript,        ///< first[second]
        Call,             ///< The callee, then the arguments.
        Construct,        ///< type(operands), or a cast.
        List,             ///< {operands}
        Unary,            ///< `op`
        Binary,           ///< `op`
        Assign,           ///< `op` is None for a plain assignment.
        Increment,        ///< `op` adds or subtracts.
        PostIncrement,
        Conditional, ///< first ? second : third
        SizeOf,      ///< Of `type`, or else of the operand.
    };

    Kind kind = Kind::Invalid;
    SourceLocation location{};
    Operator op = Operator::None;
    std::vector<const Expression*> operands{};
    ir::Constant value{};
    std::string name{};
    const Variable* variable = nullptr;
    const Function* function = nullptr;
    const Type* type = nullptr;
    std::string text{};
    std::vector<const Type*> typeArguments{};
    const Overloads* overloads = nullptr; ///< Of a name or an operator, if there are any.
    const Overloads* lessThan = nullptr;  ///< Those of `operator<`, beside a built-in's name.
    bool isCast = false;                  ///< A Construct that is written `(type)value`.
};

/// The name of the function that would overload this operator.
inline std::string operatorNameOf(const Expression& expression) {
    using enum Expression::Kind;
    const std::string symbol(symbolOf(expression.op));
    const bool isDoubled = expression.kind == Increment || expression.kind == PostIncrement;
    return "operator" + symbol + (isDoubled ? symbol : expression.kind == Assign ? "=" : "");
}

inline bool isComma(const Expression& expression) {
    return expression.kind == Expression::Kind::Binary && expression.op == Operator::Comma;
}

/// OpenCL's `(float2)(x, y)`.
inline bool isVectorLiteral(const Expression& expression) {
    return expression.isCast && expression.type->components > 1 && isComma(*expression.operands[0]);
}

/// What Brook adds to a C declarator.
struct Marks {
    bool isStream = false;
    bool isOut = false;
    bool isReduce = false;
    bool isIterator = false;
    bool isPacked = false; ///< `vout`
};

/// Also a parameter, a member or an enumerator.
struct Variable {
    std::string name;
    SourceLocation location{};
    const Type* type = nullptr;
    const Expression* initializer = nullptr; ///< Or the default of a parameter.
    bool isConst = false;
    bool isShared = false;
    bool isLocal = false; ///< A statement or a parameter list declares it.
    bool isStatic = false;
    bool isEnumerator = false;
    bool isReference = false;
    Marks marks{};
    Alignment alignment{};
};

/// Of a parameter: its type, without the subscripts of a gather or a scatter.
inline const Type* elementOf(const Variable& parameter) {
    const Type* element = parameter.type;
    const bool isWhole = parameter.marks.isStream || parameter.marks.isReduce;
    while (!isWhole && element->kind == Type::Kind::Array) element = element->element;
    return element;
}

/// Whether a call's argument of this type can tell of a template parameter from `first` on.
inline bool namesTemplateParameter(const Type& type, size_t first = 0) {
    if (type.kind == Type::Kind::Parameter) return std::cmp_greater_equal(type.index, first);
    const auto names = [&](const Type* part) { return namesTemplateParameter(*part, first); };
    return (type.length && type.length->kind == Expression::Kind::TemplateConstant &&
            names(type.length->type)) ||
           (type.kind == Type::Kind::Array && names(type.element)) ||
           std::ranges::any_of(type.arguments, names);
}

/// Whether a reference to it becomes const by being bound to a constant, as `auto&` and `T&` do.
inline bool takesConstness(const Type& type, size_t firstDeduced = 0) {
    if (type.kind == Type::Kind::Array) return takesConstness(*type.element, firstDeduced);
    return type.kind == Type::Kind::Auto ||
           (type.kind == Type::Kind::Parameter && namesTemplateParameter(type, firstDeduced));
}

/// The type parameter that a parameter's element is, or -1.
inline int typeIndexOf(const Variable& parameter) {
    const Type& element = *elementOf(parameter);
    return element.kind == Type::Kind::Parameter ? element.index : -1;
}

struct Statement {
    enum class Kind : uint8_t {
        Block,      ///< `body`
        Expression, ///< One expression.
        Declare,    ///< `variable`
        If,         ///< One condition for each branch in `body`, except a final else.
        While,      ///< The condition and the step, which may be null; one statement in `body`.
        DoWhile,
        ForEach, ///< `variable` takes each element of one expression; one statement in `body`.
        Switch,  ///< One expression, and `body` with its cases in line.
        Case,    ///< One expression, or none for the default.
        Break,
        Continue,
        Return, ///< One expression, or none.
    };

    Kind kind = Kind::Block;
    SourceLocation location{};
    std::vector<const Expression*> expressions{};
    std::vector<Statement> body{};
    const Variable* variable = nullptr;
    std::vector<bool> isConstant{}; ///< For each condition: whether it is an `if constexpr`.
};

struct Function {
    std::string name; ///< With its namespaces.
    SourceLocation location{};
    const Type* returnType = nullptr;
    std::vector<const Variable*> parameters{};
    Statement body{};
    std::vector<TemplateParameter> typeParameters{};
    bool isNamedByHost = false;
    bool isReduce = false;
    bool isStreamOp = false;  ///< streamGatherOp or streamScatterOp names it.
    bool isPrototype = false; ///< Another file defines it.
    Placement placement{};
    SourceLocation hostCall{}; ///< Where host code calls it, if it does.

    // The rest is for functions of the host.
    bool returnsReference = false;
    bool returnsConst = false;
    bool isBroken = false;          ///< Reading it gave errors.
    const Variable* self = nullptr; ///< `*this`
    /// Of a constructor: calls, each of a member of `self`. One with no name is of another
    /// constructor.
    std::vector<const Expression*> initializers{};
    /// The checker lists the built-ins that it calls here, since the host must call ours too.
    mutable std::set<const Expression*> builtins{};
};

/// `template kernel void add<float>(...);`
struct Instantiation {
    std::string name;
    SourceLocation location{};
    std::vector<const Type*> typeArguments{};
    std::vector<const Type*> parameters{};
};

/// Owns the nodes, which point at each other.
struct Unit {
    std::deque<Type> types;
    std::deque<Expression> expressions;
    std::deque<Variable> variables;
    std::deque<Function> functions; ///< The kernels.
    std::deque<Function> hostFunctions;
    std::deque<Callee> callees;
    std::deque<Overloads> overloads;
    std::vector<Instantiation> instantiations;
    std::vector<Instantiation> hostCalls; ///< Those that name arguments, without their namespaces.
    /// The types found in host code, for which the generic kernels that it names are instantiated.
    std::vector<const Type*> hostTypes;
};

} // namespace brook::frontend::syntax
