#include "layout.h"

namespace brook::python {
namespace {

std::optional<Layout> merged(const Layout& given, const Dims& runs) {
    Layout result;
    int dimension = 0;
    for (const int64_t length : runs) {
        int64_t extent = 1;
        int64_t stride = 0;
        for (const int64_t end = dimension + length; dimension < end; ++dimension) {
            if (given.shape[dimension] == 1) continue;
            if (extent > 1 && stride != given.strides[dimension] * given.shape[dimension] &&
                given.shape.product() > 0)
                return std::nullopt;
            extent *= given.shape[dimension];
            stride = given.strides[dimension];
        }
        result.shape.append(extent);
        result.strides.append(stride);
    }
    return result;
}

} // namespace

Layout Layout::dense(const Dims& shape, int64_t elementBytes) {
    Layout layout{shape, shape};
    for (int dimension = shape.size(); dimension-- > 0; elementBytes *= shape[dimension])
        layout.strides[dimension] = elementBytes;
    return layout;
}

Layout Layout::withShape(const Dims& wanted) const {
    Layout result{wanted, Dims(wanted.size(), 0)};
    int own = 0;
    for (int dimension = 0; dimension < wanted.size(); ++dimension) {
        if (wanted[dimension] == 1) continue;
        while (shape[own] == 1) ++own;
        result.strides[dimension] = strides[own++];
    }
    return result;
}

Layout Layout::permuted(const Dims& order) const {
    return {python::permuted(shape, order), python::permuted(strides, order)};
}

bool Layout::isDense(int64_t elementBytes) const {
    for (int dimension = shape.size(); dimension-- > 0;) {
        if (shape[dimension] == 1 || strides[dimension] == 0) continue;
        if (strides[dimension] != elementBytes) return false;
        elementBytes *= shape[dimension];
    }
    return true;
}

Dims Layout::orderInMemory() const {
    Dims order;
    while (order.size() < shape.size()) order.append(order.size());
    std::ranges::stable_sort(order, std::greater(), [&](int64_t each) { return strides[each]; });
    return order;
}

Dims permuted(const Dims& values, const Dims& order) {
    Dims result;
    for (const int64_t dimension : order) result.append(values[dimension]);
    return result;
}

Dims inverseOf(const Dims& order) {
    Dims inverse = order;
    for (int dimension = 0; dimension < order.size(); ++dimension)
        inverse[order[dimension]] = dimension;
    return inverse;
}

std::optional<Dims> broadcast(const Dims& one, const Dims& other) {
    Dims result = one.paddedTo(other.size());
    const Dims paired = other.paddedTo(one.size());
    for (int dimension = 0; dimension < result.size(); ++dimension) {
        if (result[dimension] == 1)
            result[dimension] = paired[dimension];
        else if (paired[dimension] != 1 && paired[dimension] != result[dimension])
            return std::nullopt;
    }
    return result;
}

bool Arrangement::apply(Layout& layout) const {
    // A stream has at least one dimension.
    layout = layout.withShape(shape.paddedTo(1));
    for (int dimension = 0; dropsRepeats && dimension < layout.shape.size(); ++dimension)
        if (layout.strides[dimension] == 0 && layout.shape[dimension] > 1)
            layout.shape[dimension] = 1;
    if (!order.empty()) layout = layout.permuted(order);
    if (runs.empty()) return true;
    const std::optional<Layout> joined = merged(layout, runs);
    if (joined) layout = *joined;
    return joined.has_value();
}

} // namespace brook::python
