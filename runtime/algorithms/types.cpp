#include "types.h"

#include "convert_kernels.h"
#include "support/text.h"

#include <algorithm>

namespace brook::algorithms {
namespace {

/// Whether convert_kernels.br has an instance for this pair of types.
bool convertsAtOnce(Scalar from, Scalar to) {
    if (from != computedTypeOf(from)) return to == from || to == Scalar::I32 || to == Scalar::F32;
    return to == computedTypeOf(to) || to == Scalar::Bool || from == Scalar::I32 || isFloat(from);
}

} // namespace

ElementType typeOf(Scalar scalar) { return {sizeOf(scalar), brookName(scalar).begin(), nullptr}; }

std::optional<Scalar> findScalar(const ElementType& type) {
    return type.name ? ir::scalarWithBrookName(type.name) : std::nullopt;
}

Scalar scalarOf(In given, const char* name) {
    const auto scalar = findScalar(typeOf(given));
    if (!scalar)
        refuse(concat('\'', name, "' needs a stream of scalars, not of ", describeType(given)));
    return *scalar;
}

Scalar integerOf(In given, const char* name) {
    const auto scalar = findScalar(typeOf(given));
    if (!scalar || isFloat(*scalar))
        refuse(concat('\'', name, "' needs a stream of integers, not of ", describeType(given)));
    return *scalar;
}

void requireRoomFor(int64_t highest, In given, const char* name) {
    const Scalar type = integerOf(given, name);
    if (highest > 0 && static_cast<uint64_t>(highest) > ir::Constant::highest(type).bits)
        refuse(concat('\'', name, "' needs a type that can hold ", highest, ", not ",
                      brookName(type)));
}

Scalar computedTypeOf(Scalar scalar) { return widerOf(valueTypeOf(scalar), Scalar::I32); }

Scalar withSign(Scalar scalar) {
    return isFloat(scalar) ? scalar : ir::signedOfSize(sizeOf(scalar));
}

void requireTypeOf(In model, const char* modelName, In given, const char* name) {
    if (!isSameType(typeOf(model), typeOf(given)))
        refuse(concat('\'', name, "' needs a stream of ", describeType(model), ", as '", modelName,
                      "' is, not of ", describeType(given)));
}

void convertInto(In from, Out to) {
    const Scalar source = scalarOf(from, "from");
    const Scalar target = scalarOf(to, "to");
    if (convertsAtOnce(source, target)) return Kernel{brookConvert_kernel}(from, to);
    const Scalar way = isFloat(source) || isFloat(target) ? Scalar::F32 : Scalar::I32;
    const stream between = zerosBeside(from, from.shape(), typeOf(way));
    Kernel{brookConvert_kernel}(from, between);
    Kernel{brookConvert_kernel}(between, to);
}

stream converted(In from, Scalar wanted) {
    if (findScalar(typeOf(from)) == wanted) return from;
    const stream to = scratchBeside(from, from.shape(), typeOf(wanted));
    convertInto(from, to);
    return to;
}

void writeAs(Scalar type, Out to, const std::function<void(const stream&)>& write) {
    if (findScalar(typeOf(to)) == type) return write(to);
    const stream wide = zerosBeside(to, to.shape(), typeOf(type));
    write(wide);
    convertInto(wide, to);
}

void deliverConverted(In result, Out to) { deliver(converted(result, scalarOf(to, "to")), to); }

void convert(In from, Out to) {
    perform("convert", {&to}, [&] {
        scalarOf(from, "from");
        requireShape(to, "to", from.shape());
        convertInto(from, to);
    });
}

void copy(In from, Out to) {
    perform("copy", {&to}, [&] {
        requireTypeOf(from, "from", to, "to");
        requireShape(to, "to", from.shape());
        findScalar(typeOf(from)) && findScalar(typeOf(to))
            ? convertInto(from, to)
            : deliver(aliasOf(from, from.shape()), to);
    });
}

} // namespace brook::algorithms
