#include "frontend/check/place.h"

#include "ir/float_bits.h"

#include <numeric>
#include <set>

namespace brook::frontend {

using namespace ir;

namespace {

/// A scalar within a value: its column, and its index among the `count` that the column has there.
struct Leaf {
    size_t column = 0;
    int index = 0;
    int count = 1;
    bool isInArray = false;
    Scalar type = Scalar::I32;
};

void listLeaves(const Type& type, Leaf first, std::vector<Leaf>& leaves) {
    first.type = valueTypeOf(type.scalar());
    for (int component = 0; component < type.components(); ++component, ++first.column)
        leaves.push_back(first);
    for (int index = 0; index < type.length(); ++index)
        listLeaves(
            type.element(),
            {first.column, first.index * type.length() + index, first.count * type.length(), true},
            leaves);
    if (!type.isStruct()) return;
    for (const Member& member : type.members()) {
        listLeaves(member.type, first, leaves);
        first.column += member.type.columnCount();
    }
}

std::vector<Leaf> leavesOf(const Type& type) {
    std::vector<Leaf> leaves;
    listLeaves(type, {}, leaves);
    return leaves;
}

using Members = std::vector<std::string>;

void listColumns(const Type& type, const Members& way, std::vector<Members>& columns) {
    const auto through = [&](std::string member) {
        Members longer = way;
        longer.push_back(std::move(member));
        return longer;
    };
    for (int component = 0; component < type.components(); ++component)
        columns.push_back(type.components() == 1 ? way : through({"xyzw"[component]}));
    if (type.isArray()) listColumns(type.element(), way, columns);
    if (!type.isStruct()) return;
    for (const Member& member : type.members())
        listColumns(member.type, through(member.name), columns);
}

std::vector<int> firstNumbers(size_t count) {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

Value flatIndex(Builder& b, Value outer, int count, Value inner) {
    return outer ? b.add(b.mul(outer, b.i32(count)), inner) : inner;
}

} // namespace

void changeHalves(const Type& type, Values& leaves,
                  const std::function<Value(Scalar, Value)>& change) {
    if (!type.holdsHalf()) return;
    const std::vector<Field> fields = type.asElement().fields;
    for (size_t leaf = 0; leaf < leaves.size(); ++leaf)
        if (isHalfFloat(fields[leaf].type)) leaves[leaf] = change(fields[leaf].type, leaves[leaf]);
}

Place::Place(Root root, Type type, std::vector<int> slots)
    : root_(root), type_(std::move(type)), choices_{{{}, std::move(slots)}} {}

Place Place::ofValue(Operand value) {
    Place place(Root::Value, value.type, firstNumbers(value.leaves.size()));
    place.values_ = std::move(value.leaves);
    place.asFloat_ = std::move(value.asFloat);
    place.whyReadOnly_ = "the value of an expression";
    place.isTemporary_ = true;
    return place;
}

Place Place::allocate(Builder& b, const std::string& name, const Type& type, Storage storage) {
    std::vector<int> variables(type.columnCount());
    std::vector<Members> columns;
    listColumns(type, {}, columns);
    for (const Leaf& leaf : leavesOf(type))
        if (leaf.index == 0)
            variables[leaf.column] =
                b.addVariable({name,
                               leaf.type,
                               leaf.isInArray ? leaf.count : 0,
                               storage,
                               {},
                               Declaration{b.location(), columns[leaf.column]}});
    Place place(Root::Variables, type, std::move(variables));
    place.isShared_ = storage == Storage::Shared;
    return place;
}

Place Place::ofConstants(Builder& b, const std::string& name, const Type& type,
                         const std::vector<Constant>& leaves) {
    if (!type.holdsArray()) {
        Operand value{type, {}};
        for (const Constant leaf : leaves) value.leaves.push_back(b.constant(leaf));
        return ofValue(std::move(value));
    }
    std::vector<std::vector<Constant>> columns(type.columnCount());
    auto next = leaves.begin();
    for (const Leaf& leaf : leavesOf(type)) columns[leaf.column].push_back(*next++);
    std::vector<int> tables;
    for (const std::vector<Constant>& column : columns)
        tables.push_back(b.addVariable(
            {name, column[0].type, static_cast<int>(column.size()), Storage::Table, column}));
    return {Root::Tables, type, std::move(tables)};
}

Place Place::ofScatter(const Type& type, int parameter, Values subscripts) {
    Place place(Root::Scatter, type, firstNumbers(type.leafCount()));
    place.values_ = std::move(subscripts);
    place.parameter_ = parameter;
    place.scatterElement_ = type;
    return place;
}

Place Place::readOnly(std::string why) const {
    Place place = *this;
    place.whyReadOnly_ = std::move(why);
    place.isTemporary_ = false;
    return place;
}

Place Place::roundingLater(bool roundsLoads) const {
    Place place = *this;
    place.roundsLater_ = true;
    place.roundsLoads_ = roundsLoads;
    return place;
}

size_t Place::slotCount(const Type& type) const {
    return hasColumns() ? type.columnCount() : type.leafCount();
}

Place Place::slice(const Type& type, size_t first) const {
    Place place = *this;
    place.type_ = type;
    for (Choice& choice : place.choices_) {
        const auto begin = choice.slots.begin() + static_cast<ptrdiff_t>(first);
        choice.slots = {begin, begin + static_cast<ptrdiff_t>(slotCount(type))};
    }
    return place;
}

Place Place::member(size_t index) const {
    size_t first = 0;
    for (size_t earlier = 0; earlier < index; ++earlier)
        first += slotCount(type_.members()[earlier].type);
    return slice(type_.members()[index].type, first);
}

Place Place::components(const std::vector<int>& components) const {
    Place place = *this;
    place.type_ = Type(type_.scalar(), static_cast<int>(components.size()));
    for (Choice& choice : place.choices_) {
        std::vector<int> chosen;
        for (const int component : components) chosen.push_back(choice.slots[component]);
        choice.slots = std::move(chosen);
    }
    if (whyReadOnly_.empty() &&
        std::set(components.begin(), components.end()).size() < components.size())
        place.whyReadOnly_ = "a swizzle that repeats a component";
    return place;
}

Place Place::element(Builder& b, Value index) const {
    const int count = type_.isArray() ? type_.length() : type_.components();
    const Type type = type_.isArray() ? type_.element() : Type(type_.scalar(), 1);
    index = b.clamp(index, b.i32(0), b.i32(count - 1));
    if (type_.isArray() && hasColumns()) {
        Place place = slice(type, 0);
        for (Choice& choice : place.choices_)
            choice.index = flatIndex(b, choice.index, count, index);
        return place;
    }
    if (const auto known = b.constantOf(index)) return slice(type, known->bits * slotCount(type));
    Place place = slice(type, 0);
    place.choices_.clear();
    for (int candidate = 0; candidate < count; ++candidate) {
        const Value isChosen = b.eq(index, b.i32(candidate));
        for (Choice choice : slice(type, candidate * slotCount(type)).choices_) {
            choice.condition = choice.condition ? b.bitAnd(choice.condition, isChosen) : isChosen;
            place.choices_.push_back(std::move(choice));
        }
    }
    return place;
}

Values Place::loadChoice(Builder& b, const Choice& choice, const Values& root) const {
    Values values;
    if (hasColumns()) {
        for (const Leaf& leaf : leavesOf(type_))
            values.push_back(b.get(choice.slots[leaf.column],
                                   flatIndex(b, choice.index, leaf.count, b.i32(leaf.index))));
    } else {
        for (const int slot : choice.slots) values.push_back(root[slot]);
    }
    return values;
}

Operand Place::load(Builder& b) const {
    const Values root =
        root_ != Root::Scatter
            ? values_
            : b.emit({.op = Op::ReadBack, .target = parameter_, .operands = values_},
                     scatterElement_.asElement().valueTypes());
    Operand result{type_, loadFrom(b, root), asFloat_.empty() ? Values{} : loadFrom(b, asFloat_)};
    if (roundsLoads_)
        changeHalves(type_, result.leaves,
                     [&](Scalar field, Value leaf) { return roundToField(b, field, leaf); });
    return result;
}

Values Place::loadFrom(Builder& b, const Values& root) const {
    Values leaves = loadChoice(b, choices_[0], root);
    for (size_t index = 1; index < choices_.size(); ++index) {
        const Values other = loadChoice(b, choices_[index], root);
        for (size_t leaf = 0; leaf < leaves.size(); ++leaf)
            leaves[leaf] = b.select(choices_[index].condition, other[leaf], leaves[leaf]);
    }
    return leaves;
}

void Place::storeChoice(Builder& b, const Choice& choice, const Values& leaves) const {
    if (hasColumns()) {
        auto next = leaves.begin();
        for (const Leaf& leaf : leavesOf(type_))
            b.set(choice.slots[leaf.column],
                  flatIndex(b, choice.index, leaf.count, b.i32(leaf.index)), *next++);
        return;
    }
    for (size_t leaf = 0; leaf < leaves.size();) {
        Instruction scatter{.op = Op::Scatter,
                            .target = parameter_,
                            .index = choice.slots[leaf],
                            .operands = values_};
        for (int field = scatter.index; leaf < leaves.size() && choice.slots[leaf] == field;
             ++field)
            scatter.operands.push_back(leaves[leaf++]);
        b.emit(std::move(scatter));
    }
}

void Place::store(Builder& b, const Values& leaves) const {
    for (const Choice& choice : choices_)
        b.ifThen(choice.condition ? choice.condition : b.boolean(true),
                 [&] { storeChoice(b, choice, leaves); });
}

Place Place::leaf(Builder& b, size_t number) const {
    if (type_.isNumeric()) return components({static_cast<int>(number)});
    if (type_.isArray()) {
        const size_t each = type_.element().leafCount();
        return element(b, b.i32(static_cast<int64_t>(number / each))).leaf(b, number % each);
    }
    size_t index = 0;
    for (; number >= type_.members()[index].type.leafCount(); ++index)
        number -= type_.members()[index].type.leafCount();
    return member(index).leaf(b, number);
}

Value Place::update(Builder& b, Join join, const Values& operands) const {
    const int old = b.variableWith("old", b.like(operands[0], 0));
    for (const Choice& choice : choices_) {
        Instruction atomic{.op = Op::AtomicSet,
                           .target = choice.slots[0],
                           .join = join,
                           .operands = {choice.index}};
        if (root_ == Root::Scatter)
            atomic = {.op = Op::AtomicScatter,
                      .target = parameter_,
                      .index = choice.slots[0],
                      .join = join,
                      .operands = values_};
        atomic.operands.insert(atomic.operands.end(), operands.begin(), operands.end());
        b.ifThen(choice.condition ? choice.condition : b.boolean(true),
                 [&] { b.set(old, b.emitValue(atomic, b.typeOf(operands[0]))); });
    }
    return b.get(old);
}

void Place::clear(Builder& b) const {
    for (const int variable : variables()) b.clear(variable);
}

void Alternatives::add(Builder& b, const Place& place) {
    if (!joined_) {
        joined_ = place;
        joined_->choices_.clear();
        joined_->isShared_ = joined_->roundsLater_ = false;
        chosen_ = b.addVariable({"chosen", Scalar::I32});
    }
    if (joined_->whyReadOnly_.empty()) joined_->whyReadOnly_ = place.whyReadOnly_;
    joined_->roundsLoads_ |= place.roundsLoads_;
    for (const Place::Choice& choice : place.choices_) {
        const int index = choice.index ? b.addVariable({"index", Scalar::I32}) : -1;
        b.ifThen(choice.condition ? choice.condition : b.boolean(true), [&] {
            b.set(chosen_, b.i32(std::ssize(indices_)));
            if (choice.index) b.set(index, choice.index);
        });
        indices_.push_back(index);
        joined_->choices_.push_back(choice);
    }
}

Place Alternatives::after(Builder& b, Block branches) const {
    b.clear(chosen_);
    for (const int index : indices_)
        if (index >= 0) b.clear(index);
    b.place(std::move(branches));
    Place place = joined_.value();
    for (int number = 0; number < std::ssize(indices_); ++number) {
        Place::Choice& choice = place.choices_[number];
        choice.condition = b.eq(b.get(chosen_), b.i32(number));
        if (choice.index) choice.index = b.get(indices_[number]);
    }
    return place;
}

} // namespace brook::frontend
