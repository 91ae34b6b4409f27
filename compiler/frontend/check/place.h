// What an expression denotes: a value, or a part of a variable or of a scatter array's element.
#pragma once

#include "frontend/scan/types.h"
#include "ir/builder.h"

namespace brook::frontend {

struct Operand {
    Type type;
    ir::Values leaves;
    /// Set for a flexible operand, a double made of integers and of literals such as 0.1: the value
    /// that it takes where it meets a float.
    ir::Values asFloat{};
};

/// Applies `change` to those leaves of a value that are of the type half or bfloat16.
void changeHalves(const Type& type, ir::Values& leaves,
                  const std::function<ir::Value(ir::Scalar, ir::Value)>& change);

class Place {
public:
    static Place ofValue(Operand value);
    /// New variables, not yet set.
    static Place allocate(ir::Builder& b, const std::string& name, const Type& type,
                          ir::Storage storage = ir::Storage::Private);
    static Place ofConstants(ir::Builder& b, const std::string& name, const Type& type,
                             const std::vector<ir::Constant>& leaves);
    static Place ofScatter(const Type& type, int parameter, ir::Values subscripts);

    const Type& type() const { return type_; }
    bool isVariable() const { return root_ == Root::Variables; }
    /// The IR variables of a whole variable.
    const std::vector<int>& variables() const { return choices_[0].slots; }
    /// The end of a sentence that starts "cannot assign to", or empty.
    const std::string& whyReadOnly() const { return whyReadOnly_; }
    /// Whether it is the value of an expression, or a part of that, which nothing else names.
    bool isTemporary() const { return isTemporary_; }
    Place readOnly(std::string why) const;
    /// The same place, where a half need not be rounded until it leaves the kernel.
    Place roundingLater(bool roundsLoads) const;
    bool roundsLater() const { return root_ == Root::Scatter || roundsLater_; }

    Place member(size_t index) const;
    Place components(const std::vector<int>& components) const;
    /// An element of an array, or a component of a vector. The i32 index is clamped.
    Place element(ir::Builder& b, ir::Value index) const;

    Operand load(ir::Builder& b) const;
    void store(ir::Builder& b, const ir::Values& leaves) const;
    /// Whether it lies in a scatter array or a shared variable.
    bool isSharedWithOthers() const { return root_ == Root::Scatter || isShared_; }
    /// Updates such a scalar atomically, and gives its old value.
    ir::Value update(ir::Builder& b, ir::Join join, const ir::Values& operands) const;
    /// The scalar with this number among its leaves.
    Place leaf(ir::Builder& b, size_t number) const;
    /// Sets a whole variable to zero.
    void clear(ir::Builder& b) const;

private:
    friend class Alternatives;

    enum class Root : uint8_t { Value, Variables, Tables, Scatter };

    /// One of the locations that the place may denote, under a run-time condition. Its slots are
    /// the IR variables of its columns, or else the numbers of its leaves within the root.
    struct Choice {
        ir::Value condition; ///< None if it is the only choice.
        std::vector<int> slots;
        ir::Value index{}; ///< Into the IR variables, flattened over the enclosing arrays.
    };

    Place(Root root, Type type, std::vector<int> slots);

    ir::Values loadFrom(ir::Builder& b, const ir::Values& root) const;
    bool hasColumns() const { return root_ == Root::Variables || root_ == Root::Tables; }
    size_t slotCount(const Type& type) const;
    Place slice(const Type& type, size_t first) const;
    ir::Values loadChoice(ir::Builder& b, const Choice& choice, const ir::Values& root) const;
    void storeChoice(ir::Builder& b, const Choice& choice, const ir::Values& leaves) const;

    Root root_;
    Type type_;
    std::vector<Choice> choices_;
    std::string whyReadOnly_;
    ir::Values values_;  ///< The root's leaves, or the scatter's subscripts.
    ir::Values asFloat_; ///< Of the root, if it is a value.
    bool roundsLater_ = false;
    bool roundsLoads_ = false;
    int parameter_ = 0;
    bool isShared_ = false;
    bool isTemporary_ = false;
    Type scatterElement_;
};

/// Makes one place of several parts of variables, among which branches choose at run time.
class Alternatives {
public:
    bool isEmpty() const { return !joined_; }
    /// Call it in the branch that chooses this place.
    void add(ir::Builder& b, const Place& place);
    /// Places the block that holds the branches, and gives the place that they chose.
    Place after(ir::Builder& b, ir::Block branches) const;

private:
    std::optional<Place> joined_;
    int chosen_ = -1;          ///< The variable that holds the number of a choice.
    std::vector<int> indices_; ///< A variable for each choice that has an index, and otherwise -1.
};

} // namespace brook::frontend
