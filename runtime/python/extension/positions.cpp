#include "positions.h"

#include "signature.h"

#include <numeric>

namespace brook::python {

bool Operand::isElementwise() const {
    return isElementwiseInput(*parameter) || parameter->kind == BROOK_OUTPUT;
}

std::pair<Dims, Dims> reducedShapes(const Dims& shape, nb::handle axes, const Subject& subject) {
    Dims isReduced(shape.size(), axes ? 0 : 1);
    for (const int64_t axis : axes ? dimsFrom(axes, subject) : Dims()) {
        if (axis < -shape.size() || axis >= shape.size())
            subject.refuse(PyExc_ValueError, "has ", axis, ", which is no axis of the shape ",
                           shape.text());
        if (std::exchange(isReduced[axis < 0 ? axis + shape.size() : axis], 1))
            subject.refuse(PyExc_ValueError, "names an axis twice");
    }
    Dims kept;
    Dims dropped;
    for (int axis = 0; axis < shape.size(); ++axis) {
        kept.append(isReduced[axis] ? 1 : shape[axis]);
        if (!isReduced[axis]) dropped.append(shape[axis]);
    }
    return {kept, dropped};
}

std::optional<Dims> Positions::shapeOf(std::span<const Operand> operands,
                                       const std::optional<Dims>& given) {
    std::optional<Dims> shape = given;
    const char* source = "shape";
    for (const Operand& each : operands) {
        if (each.parameter->kind != BROOK_OUTPUT || !each.array) continue;
        if (shape && *shape != each.shape)
            each.subject.refuse(PyExc_ValueError, "has the shape ", each.shape.text(), ", but '",
                                source, "' gives the call the shape ", shape->text());
        shape = each.shape;
        source = each.parameter->name;
    }
    const bool isFixed = shape.has_value();
    for (const Operand& each : operands) {
        if (!isElementwiseInput(*each.parameter) || shape == each.shape) continue;
        const std::optional<Dims> joint = shape ? broadcast(*shape, each.shape) : each.shape;
        if (isFixed && joint != shape)
            each.subject.refuse(PyExc_ValueError, "has the shape ", each.shape.text(),
                                ", which does not broadcast to the shape ", shape->text(), " of '",
                                source, '\'');
        if (!joint)
            each.subject.refuse(PyExc_ValueError, "has the shape ", each.shape.text(),
                                ", which does not broadcast with the shape ", shape->text(),
                                " of the inputs before it");
        shape = joint;
    }
    return shape;
}

void Positions::followMemory(std::span<const Operand> operands) {
    if (shape.size() < 2) return;
    const auto layoutOf = [&](const Operand& each) {
        const std::optional<Layout> layout = each.array->layoutOfElements(each.shape.size());
        return layout ? layout->withShape(each.shape.paddedTo(shape.size())) : layout;
    };
    const auto isInUse = [](const Operand& each) { return each.isElementwise() && each.array; };
    const auto isDenseIn = [&](const Operand& each, const Dims& tried) {
        const std::optional<Layout> layout = layoutOf(each);
        return layout && (tried.empty() ? *layout : layout->permuted(tried))
                             .isDense(static_cast<int64_t>(each.parameter->type->size));
    };
    const Operand* leader = nullptr;
    for (const Operand& each : operands) {
        // Only a library that makes our outputs can transpose them.
        if (each.array && (each.array->stream || !each.array->library->isMutable)) return;
        if (!leader && isInUse(each) && each.shape == shape) leader = &each;
    }
    if (!leader || !layoutOf(*leader) || isDenseIn(*leader, {})) return;
    const Layout layout = *layoutOf(*leader);
    const Dims found = layout.orderInMemory();
    const auto suits = [&](const Operand& each) {
        if (!isInUse(each)) return true;
        // A copy would have the first order again, so none may turn out to be needed.
        const size_t alignment = each.array->gpu ? std::gcd(each.parameter->type->size, size_t{16})
                                                 : each.parameter->type->alignment;
        return isDenseIn(each, found) && !each.array->hasRepeats() &&
               std::bit_cast<uintptr_t>(each.array->data) % alignment == 0;
    };
    if (std::ranges::all_of(operands, suits)) order = found;
}

void Positions::joinDimensions(std::span<const Operand> operands) {
    if (shape.size() <= Shape::MaxRank) return;
    const auto dimensionAt = [&](int place) { return order.empty() ? place : order[place]; };
    // Two dimensions can become one if each input is repeated in both, or in neither.
    const auto areAlike = [&](int64_t one, int64_t other) {
        return std::ranges::all_of(operands, [&](const Operand& each) {
            const Dims own = each.shape.paddedTo(shape.size());
            return !isElementwiseInput(*each.parameter) || (own[one] == 1) == (own[other] == 1);
        });
    };
    Dims found(1, 0);
    int64_t last = -1;
    for (int place = 0; place < shape.size(); ++place) {
        const int64_t dimension = dimensionAt(place);
        if (shape[dimension] != 1) {
            if (last >= 0 && !areAlike(last, dimension)) found.append(0);
            last = dimension;
        }
        ++found[found.size() - 1];
    }
    if (found.size() <= Shape::MaxRank) runs = found;
}

Arrangement Positions::arrangementOf(const Dims& operandShape) const {
    return {operandShape.paddedTo(shape.size()), false, order, runs};
}

} // namespace brook::python
