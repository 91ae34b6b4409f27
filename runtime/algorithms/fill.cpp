#include "fill.h"

#include "fill_kernels.h"
#include "support/text.h"

#include <cstring>

namespace brook::algorithms {
namespace {

void countInto(Out to, Value first, Value step, long4 strides) {
    writeAs(computedTypeOf(scalarOf(to, "to")), to,
            [&](const stream& wide) { Kernel{brookIota_kernel}(first, step, strides, wide); });
}

} // namespace

void fillWith(Out to, Value value, const char* name) {
    const ElementType type = typeOf(to);
    if (const auto scalar = findScalar(type)) {
        const uint64_t bits = bitsOf(value, name, *scalar);
        return Kernel{brookFill_kernel}(AnyValue(&bits, type), to);
    }
    if (!isSameType(value.type(), type))
        refuse(concat('\'', name, "' must be of ", describeType(to)));
    std::vector<char> all(to.size() * type.size);
    for (size_t at = 0; at < all.size(); at += type.size)
        std::memcpy(&all[at], value.data(), type.size);
    upload(all.data(), to);
}

stream positionsBeside(In model, const Shape& shape) {
    const stream positions = scratchBeside(model, shape, typeOf(Scalar::I32));
    Kernel{brookIota_kernel}(0, 1, long4(1, 0, 0, 0), positions);
    return positions;
}

void fill(Out to, Value value) {
    perform("fill", {&to}, [&] { fillWith(to, value, "value"); });
}

void iota(Out to, Value first, Value step) {
    perform("iota", {&to}, [&] { countInto(to, first, step, stridesOf(to.shape())); });
}

void iota(Out to, Value first, Value step, int dimension) {
    perform("iota", {&to}, [&] {
        long4 strides;
        strides[to.shape().rank() - 1 - dimensionOf(to, dimension)] = 1;
        countInto(to, first, step, strides);
    });
}

} // namespace brook::algorithms
