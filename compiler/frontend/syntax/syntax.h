// Kernels as Clang parsed them: names are resolved, and nothing has a type yet.
#pragma once

#include "frontend/scan/declaration_text.h"
#include "frontend/scan/placement.h"

#include <deque>

namespace brook::frontend::syntax {

struct Expression;
struct Function;
struct Variable;

/// What attributes and `#pragma pack` ask of a struct or a member.
struct Alignment {
    std::vector<const Expression*> atLeast{};
    bool isPacked = false;
    int atMost = 0; ///< For each member; zero if there is no limit.
};

struct Type {
    enum class Kind : uint8_t { Invalid, Void, Numeric, Struct, Enum, Array, Parameter, Auto };

    Kind kind = Kind::Invalid;
    ir::Scalar scalar = ir::Scalar::I32;
    int components = 1;
    std::string name{};
    std::vector<const Variable*> members{}; ///< Or enumerators.
    const Type* element = nullptr;          ///< Or the underlying type of an enum, if it names one.
    const Expression* length = nullptr;     ///< Null for `[]`.
    int index = 0;                          ///< Among the type parameters of its kernel.
    bool isLocal = false;                   ///< A struct or an enum that a kernel declares.
    bool isScoped = false;                  ///< `enum class`
    Alignment alignment{};
    Constructors constructors{};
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

struct Expression {
    enum class Kind : uint8_t {
        Invalid,   ///< Its fault has been reported.
        Literal,   ///< `value`; a double if it has no suffix.
        String,    ///< `text`
        Variable,  ///< `variable`
        Function,  ///< `function`, with any `typeArguments`
        Builtin,   ///< `name`. The `text` of an assert is its condition, unless NDEBUG is set.
        Member,    ///< operand.name
        Subscript, ///< first[second]
        Call,      ///< The callee, then the arguments.
        Construct, ///< type(operands), or a cast.
        List,      ///< {operands}
        Unary,     ///< `op`
        Binary,    ///< `op`
        Assign,    ///< `op` is None for a plain assignment.
        Increment, ///< `op` adds or subtracts.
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
    SourceLocation hostFunction{}; ///< Of a built-in: the host's own function of that name.
    bool isCast = false;           ///< A Construct that is written `(type)value`.
};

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
    const Expression* initializer = nullptr;
    bool isConst = false;
    bool isShared = false;
    bool isLocal = false; ///< A statement or a parameter list declares it.
    bool isStatic = false;
    bool isEnumerator = false;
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
        Switch, ///< One expression, and `body` with its cases in line.
        Case,   ///< One expression, or none for the default.
        Break,
        Continue,
        Return, ///< One expression, or none.
    };

    Kind kind = Kind::Block;
    SourceLocation location{};
    std::vector<const Expression*> expressions{};
    std::vector<Statement> body{};
    const Variable* variable = nullptr;
};

struct Function {
    std::string name; ///< With its namespaces.
    SourceLocation location{};
    const Type* returnType = nullptr;
    std::vector<const Variable*> parameters{};
    Statement body{};
    std::vector<std::string> typeParameters{};
    bool isNamedByHost = false;
    bool isReduce = false;
    bool isStreamOp = false;  ///< streamGatherOp or streamScatterOp names it.
    bool isPrototype = false; ///< Another file defines it.
    Placement placement{};
    SourceLocation hostCall{}; ///< Where host code calls it, if it does.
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
    std::deque<Function> functions;
    std::vector<Instantiation> instantiations;
    /// The types found in host code, for which the generic kernels that it names are instantiated.
    std::vector<const Type*> hostTypes;
};

} // namespace brook::frontend::syntax
