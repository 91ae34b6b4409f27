// Brook's types, and their layout, which is the host's.
#pragma once

#include "ir/ir.h"

#include <memory>

namespace brook::frontend {

namespace syntax {
struct Type;
}

struct Member;
class Type;

/// Where a struct or an enum comes from.
struct Origin {
    const syntax::Type* source = nullptr;
    const std::vector<Type>* arguments = nullptr; ///< Of its template, if it has one.
    bool hasConstructors = false;
    bool isScoped = false; ///< `enum class`
};

class Type {
public:
    /// Void.
    Type() = default;
    Type(ir::Scalar scalar, int components);
    static Type structOf(std::string name, std::vector<Member> members, size_t alignment,
                         Origin origin);
    /// An enum is a number too: its underlying type, or the type that it promotes to if it has
    /// none.
    static Type enumOf(std::string name, ir::Scalar scalar, Origin origin);
    static Type arrayOf(const Type& element, int length);
    /// No type, but a number as a template's argument.
    static Type constant(int64_t value);

    bool isVoid() const { return leafCount_ == 0 && !isConstant(); }
    bool isConstant() const { return value_.has_value(); }
    bool isNumeric() const { return components_ > 0; }
    bool isArray() const { return length_ > 0; }
    bool isStruct() const { return parts_ && !isArray(); }
    bool isEnum() const { return isNumeric() && origin_.source; }
    bool isScopedEnum() const { return origin_.isScoped; }
    bool holdsArray() const { return holdsArray_; }

    ir::Scalar scalar() const { return scalar_; }
    int components() const { return components_; }
    int length() const { return length_; }
    const Type& element() const;
    const std::vector<Member>& members() const { return *parts_; }

    size_t size() const { return size_; }
    /// As on the host, where packing may lower it below the size of a scalar.
    size_t alignment() const { return alignment_; }
    size_t largestScalar() const { return largestScalar_; }
    /// Whether a member has a default value or a constructor, at any depth.
    bool hasInitializers() const { return hasInitializers_; }
    /// Whether a `half` or a `bfloat16` is in it, at any depth.
    bool holdsHalf() const { return holdsHalf_; }
    bool hasConstructors() const { return origin_.hasConstructors; }
    const Origin& origin() const { return origin_; }
    int64_t value() const { return value_.value(); }
    /// The number of leaves: the scalars in a value.
    size_t leafCount() const { return leafCount_; }
    /// The number of columns: the leaves, if each array had only one element. A Brook variable
    /// becomes one IR variable for each column.
    size_t columnCount() const { return columnCount_; }

    /// The number's type in place of an enum, also as an array's element.
    Type withoutEnum() const;

    std::string name() const;
    ir::Element asElement() const;
    /// The same, with what a module tells callers of it.
    ir::Element asDeclaredElement() const;

    bool operator==(const Type& other) const;

private:
    module::Type record() const;
    void addFields(uint32_t offset, std::vector<ir::Field>& fields) const;

    ir::Scalar scalar_ = ir::Scalar::I32;
    int components_ = 0;
    int length_ = 0;
    bool holdsArray_ = false;
    bool holdsHalf_ = false;
    bool hasInitializers_ = false;
    Origin origin_;
    std::optional<int64_t> value_;
    size_t size_ = 0;
    size_t alignment_ = 1;
    size_t largestScalar_ = 1;
    size_t leafCount_ = 0;
    size_t columnCount_ = 0;
    std::string name_;
    std::shared_ptr<const std::vector<Member>> parts_; ///< An array has one: its element.
};

struct Member {
    std::string name;
    Type type;
    size_t alignment = 1;
    std::vector<ir::Constant> initial{}; ///< Its default value, if it has one.
    size_t offset = 0;
};

/// "float", "uint3".
std::string numericTypeName(ir::Scalar scalar, int components);

/// "add<float, 3>", or just the name if there are no arguments.
std::string withArguments(const std::string& name, const std::vector<Type>& arguments);

/// In quotes, for a message.
std::string quoted(const Type& type);
std::string quoted(const std::string& name);

} // namespace brook::frontend
