// The IR: scalar values assigned once, mutable variables, and nested ifs, scopes and loops.
// A value is visible from its definition to the end of its block.
#pragma once

#include "ir/op.h"
#include "ir/scalar.h"
#include "module/signature.h"

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace brook::ir {

constexpr int maxRank = 4;

struct Value {
    int id = -1;

    explicit operator bool() const { return id >= 0; }
    auto operator<=>(const Value&) const = default;
};
using Values = std::vector<Value>;

struct Location {
    int file = 0; ///< Indexes Kernel::files.
    int line = 0; ///< Zero in code that the compiler made up.
};

/// What the interval analysis has shown of an instruction's operands, as bits.
struct Proven {
    /// Of arithmetic: it does not wrap around, or its dividend and divisor are not negative and
    /// above zero.
    static constexpr int safeOperands = 1;
    // Of a subscript.
    static constexpr int notNegative(int dimension) { return 1 << 2 * dimension; }
    static constexpr int belowExtent(int dimension) { return 2 << 2 * dimension; }
    static constexpr int allInRange(int rank) { return notNegative(rank) - 1; }
};

struct Instruction;
using Block = std::vector<Instruction>;

struct Instruction {
    Op op = Op::Add;
    int target = 0;
    int index = 0;
    int stride = 0;
    int alignment = 0;    ///< Of a load or store, in bytes.
    bool clamped = false; ///< The load is in bounds whatever values led to it.
    int proven = 0;       ///< Bits of `Proven`.
    Join join = Join::None;
    Values operands{};
    Values results{};
    std::vector<Block> blocks{};
    Location location{};
};

enum class Storage : uint8_t { Private, Shared, Table };

/// What a debugger needs of a variable of the source. The text form leaves it out.
struct Declaration {
    Location location;
    std::vector<std::string> members; ///< The path to this part: "pos" and "x" for `p.pos.x`.
};

/// A variable is set or cleared before it is read.
struct Variable {
    std::string name;
    Scalar type = Scalar::I32;
    int length = 0; ///< Zero for a single value.
    Storage storage = Storage::Private;
    std::vector<Constant> contents{}; ///< The values of a constant table.
    std::optional<Declaration> declaration{};

    bool isArray() const { return length > 0; }
};

struct ValueInfo {
    Scalar type = Scalar::I32;
    std::optional<uint64_t> bits{}; ///< Constants have no instruction and are visible everywhere.
};

struct Function {
    std::vector<ValueInfo> values;
    std::vector<Variable> variables;
    int labelCount = 0;
    Block body;

    Scalar typeOf(Value value) const { return values[value.id].type; }
    std::optional<Constant> constantOf(Value value) const;
    size_t arrayBytes(Storage storage) const;
};

struct Field {
    Scalar type = Scalar::F32;
    uint32_t offset = 0;

    bool operator==(const Field&) const = default;
};

/// A stream element, in the host's layout.
struct Element {
    std::string name;
    uint32_t size = 0;
    std::vector<Field> fields;
    bool isStruct = false;
    /// Of a parameter: its type with the names of its fields. The text form leaves it out.
    std::shared_ptr<const module::Type> declared{};
    /// Unless this is zero, word w of element i is word `w * planeLength + i` of its buffer. Only
    /// the runtime sets it, and the text form leaves it out.
    int64_t planeLength = 0;

    std::vector<Scalar> valueTypes() const;
};

/// Lays out values one after another, as C lays out a struct.
Element packedElement(const std::vector<Scalar>& types);

enum class ParameterKind : uint8_t { Constant, Input, Output, Gather, Scatter, Result };

/// What sets a parameter apart from others of its kind.
enum class Role : uint8_t {
    Plain,
    Iterator, ///< An input that is marked `iter`.
    Packed,   ///< A `vout`: a scatter array that the runtime makes to fit.
    // These two are for a kernel that runs in parts: see the Note in frontend/check/parts.h.
    Deferred, ///< A `reduce` parameter that a later part writes. Here it is an unused constant.
    State,    ///< A stream that passes from one part to the next, which the runtime makes.
    Shape,    ///< A constant that the runtime sets to a stream's extents: see nameOfShape.
    // The host passes nothing for these outputs, which come last.
    Cursor, ///< An int for each packed parameter, in order: where this position pushes next.
    Kept,   ///< A uchar that is zero if the position was discarded.
    Log,    ///< A scatter array for messages, laid out as in message.h.
};

struct Parameter {
    std::string name;
    ParameterKind kind = ParameterKind::Constant;
    Element element;
    int rank = 0;               ///< The number of subscripts of a gather or scatter array.
    std::vector<int> extents{}; ///< Of a sized gather, x first.
    Role role = Role::Plain;
    /// A bit for each dimension, from x, in which `indexof` or a float subscript names its
    /// elements.
    int floatDimensions = 0;
    /// An output whose old values come from a buffer of their own, which may be the same memory.
    bool hasOldBuffer = false;

    bool isHidden() const {
        return role == Role::Shape || role == Role::Cursor || role == Role::Kept ||
               role == Role::Log;
    }
    /// Whether a caller gives an argument for it.
    bool isPassed() const { return !isHidden() && role != Role::State; }
    /// Whether the source marks it `reduce`.
    bool isResult() const { return kind == ParameterKind::Result || role == Role::Deferred; }
    bool isElementwise() const {
        return kind == ParameterKind::Input || kind == ParameterKind::Output;
    }
    bool isWritten() const {
        return kind == ParameterKind::Output || kind == ParameterKind::Scatter ||
               kind == ParameterKind::Result;
    }
};

inline std::string nameOfShape(const Parameter& stream) { return "extent(" + stream.name + ')'; }

/// A printf or an assert.
struct Message {
    /// Plain text, or one conversion of C's printf with no length modifier.
    struct Piece {
        std::string text;
        std::optional<Scalar> type{}; ///< Of the value that it converts.
    };

    std::vector<Piece> pieces; ///< An assertion has one, which is its condition.
    bool isAssertion = false;
    Location location{};
};

/// Is called with a function after each pass, perhaps on several threads. `subject` says which
/// function.
using PassObserver =
    std::function<void(std::string_view pass, const std::string& subject, const Function&)>;

struct Kernel {
    std::string name;
    std::vector<std::string> files;
    Location location{}; ///< Of its name.
    std::vector<Parameter> parameters;
    bool fastMath = false;
    /// How many consecutive positions share memory and barriers; zero if none do.
    int groupSize = 0;
    /// If not zero, a group is a box of these extents instead, x first.
    std::array<int, 3> groupBox{};
    /// Only fusion sets these, and the text form leaves them out. A tiled kernel's groups are all
    /// full, and need no zeros in their shared arrays. So many should fit a GPU's processor.
    bool isTiled = false;
    int residentGroups = 0;
    /// A bit for each dimension, from x, in which `indexof` gives the kernel's own position.
    int floatDimensions = 0;
    std::vector<Message> messages{};
    /// What happens at one position. In a reduction it writes that position's contribution.
    Function body;
    /// Joins two partial results of a reduction; empty in a map.
    Function combine;
    /// The result of reducing nothing, where there is one.
    std::vector<Constant> identity;
    PassObserver observer{}; ///< For `brcc --print-after`. The text form leaves it out.

    /// The parameter that a reduction writes, or -1. A fused reduction may have more of them after
    /// this one, and outputs too.
    int resultParameter() const;
    bool isReduction() const { return resultParameter() >= 0; }
    /// "foo.br:12". For code that the compiler made up, it gives the kernel's own location.
    std::string describe(Location place) const;
};

/// A fault of the compiler or of hand-written IR, never of a Brook program.
struct InternalError : std::logic_error {
    using std::logic_error::logic_error;
};

/// Visits instructions in order, each before those nested in it.
template <typename BlockType, typename Visit> void walk(BlockType& block, const Visit& visit) {
    for (auto& instruction : block) {
        visit(instruction);
        for (auto& nested : instruction.blocks) walk(nested, visit);
    }
}

size_t countInstructions(const Block& block);
bool contains(const Block& block, Op op);
bool contains(const Block& block, bool (*isWanted)(Op));
inline bool endsInLeave(const Block& block) {
    return !block.empty() && block.back().op == Op::Leave;
}

} // namespace brook::ir
