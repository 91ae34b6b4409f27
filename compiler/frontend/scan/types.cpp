#include "frontend/scan/types.h"

#include "support/text.h"

#include <algorithm>

namespace brook::frontend {
namespace {

size_t roundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

} // namespace

Type::Type(ir::Scalar scalar, int components)
    : scalar_(scalar), components_(components), holdsHalf_(ir::isHalfFloat(scalar)),
      size_(size_t{ir::sizeOf(scalar)} * components), alignment_(ir::sizeOf(scalar)),
      largestScalar_(alignment_), leafCount_(components), columnCount_(components) {}

Type Type::structOf(std::string name, std::vector<Member> members, size_t alignment,
                    Origin origin) {
    Type type;
    type.alignment_ = alignment;
    type.origin_ = origin;
    type.hasInitializers_ = origin.hasConstructors;
    for (Member& member : members) {
        member.offset = roundUp(type.size_, member.alignment);
        type.size_ = member.offset + member.type.size_;
        type.alignment_ = std::max(type.alignment_, member.alignment);
        type.largestScalar_ = std::max(type.largestScalar_, member.type.largestScalar_);
        type.hasInitializers_ |= member.type.hasInitializers_ || !member.initial.empty();
        type.holdsHalf_ |= member.type.holdsHalf_;
        type.leafCount_ += member.type.leafCount_;
        type.columnCount_ += member.type.columnCount_;
        type.holdsArray_ |= member.type.holdsArray_;
    }
    type.size_ = roundUp(type.size_, type.alignment_);
    type.name_ = std::move(name);
    type.parts_ = std::make_shared<const std::vector<Member>>(std::move(members));
    return type;
}

Type Type::enumOf(std::string name, ir::Scalar scalar, Origin origin) {
    Type type(scalar, 1);
    type.name_ = std::move(name);
    type.origin_ = origin;
    return type;
}

Type Type::arrayOf(const Type& element, int length) {
    Type type = structOf({}, {{"", element, element.alignment_}}, 1, {});
    type.length_ = length;
    type.holdsArray_ = true;
    type.size_ *= length;
    type.leafCount_ *= length;
    return type;
}

Type Type::constant(int64_t value) {
    Type type;
    type.value_ = value;
    type.size_ = 1; // To the runtime, a type of no size is one that is still open.
    type.name_ = concat(value);
    return type;
}

const Type& Type::element() const { return parts_->front().type; }

Type Type::withoutEnum() const {
    if (isArray()) return arrayOf(element().withoutEnum(), length_);
    return isEnum() ? Type(scalar_, 1) : *this;
}

std::string Type::name() const {
    std::string bounds;
    const Type* base = this;
    for (; base->isArray(); base = &base->element()) append(bounds, '[', base->length_, ']');
    if (base->isNumeric() && base->name_.empty())
        return numericTypeName(base->scalar_, base->components_) + bounds;
    return isVoid() ? "void" : base->name_ + bounds;
}

void Type::addFields(uint32_t offset, std::vector<ir::Field>& fields) const {
    for (int component = 0; component < components_; ++component)
        fields.push_back({scalar_, offset + component * ir::sizeOf(scalar_)});
    for (int index = 0; index < length_; ++index)
        element().addFields(offset + index * element().size_, fields);
    if (isStruct())
        for (const Member& member : members())
            member.type.addFields(offset + member.offset, fields);
}

ir::Element Type::asElement() const {
    ir::Element result{withoutEnum().name(), static_cast<uint32_t>(size_), {}, !isNumeric()};
    addFields(0, result.fields);
    return result;
}

module::Type Type::record() const {
    module::Type type{.name = withoutEnum().name(),
                      .size = static_cast<uint32_t>(size_),
                      .alignment = static_cast<uint32_t>(alignment_),
                      .scalar = std::string(isNumeric() ? ir::brookName(scalar_) : ""),
                      .components = components_,
                      .length = length_,
                      .members = {}};
    if (isArray()) type.members.push_back({"", 0, element().record()});
    if (isStruct())
        for (const Member& member : members())
            type.members.push_back(
                {member.name, static_cast<uint32_t>(member.offset), member.type.record()});
    return type;
}

ir::Element Type::asDeclaredElement() const {
    ir::Element result = asElement();
    result.declared = std::make_shared<const module::Type>(record());
    return result;
}

bool Type::operator==(const Type& other) const {
    if (isArray()) return length_ == other.length_ && element() == other.element();
    return scalar_ == other.scalar_ && components_ == other.components_ && parts_ == other.parts_ &&
           value_ == other.value_ && origin_.source == other.origin_.source &&
           origin_.arguments == other.origin_.arguments;
}

std::string numericTypeName(ir::Scalar scalar, int components) {
    return components == 1 ? concat(ir::brookName(scalar))
                           : concat(ir::brookName(scalar), components);
}

std::string withArguments(const std::string& name, const std::vector<Type>& arguments) {
    if (arguments.empty()) return name;
    return concat(name, '<', join(arguments, ", ", [](const Type& type) { return type.name(); }),
                  '>');
}

std::string quoted(const std::string& name) { return concat('\'', name, '\''); }
std::string quoted(const Type& type) { return quoted(type.name()); }

} // namespace brook::frontend
