#include "scalars.h"

#include "bridge.h"

#include <vector>

namespace brook::python {
namespace {

constexpr uint8_t boolCode = 6; // It is newer than some of DLPack's headers.

struct ScalarRow {
    const brook_type* type;
    uint8_t code;
    bool isFixedPoint = false;
};

const std::vector<ScalarRow>& scalarRows() {
    static const std::vector<ScalarRow> rows{{&builtInType("float"), kDLFloat},
                                             {&builtInType("int"), kDLInt},
                                             {&builtInType("double"), kDLFloat},
                                             {&builtInType("long"), kDLInt},
                                             {&builtInType("uint"), kDLUInt},
                                             {&builtInType("ulong"), kDLUInt},
                                             {&builtInType("half"), kDLFloat},
                                             {&builtInType("bfloat16"), kDLBfloat},
                                             {&builtInType("char"), kDLInt},
                                             {&builtInType("uchar"), kDLUInt},
                                             {&builtInType("short"), kDLInt},
                                             {&builtInType("ushort"), kDLUInt},
                                             {&builtInType("bool"), boolCode},
                                             {&builtInType("fixed"), kDLUInt, true},
                                             {&builtInType("shortfixed"), kDLUInt, true}};
    return rows;
}

const ScalarRow& rowOf(const brook_type& scalar) {
    return *std::ranges::find(scalarRows(), &scalar, &ScalarRow::type);
}

} // namespace

Item Item::of(DLDataType type) {
    const bool isComplex = type.code == kDLComplex && type.bits >= 64;
    for (const ScalarRow& row : scalarRows())
        if (row.code == (isComplex ? uint8_t{kDLFloat} : type.code) && type.lanes == 1 &&
            row.type->size * (isComplex ? 16 : 8) == type.bits)
            return {row.type, isComplex};
    return {};
}

Item Item::storing(const brook_type& scalar) {
    return of({rowOf(scalar).code, static_cast<uint8_t>(8 * scalar.size), 1});
}

const brook_type& Item::type() const {
    return isComplex ? builtInType(scalar->size == 4 ? "complex64" : "complex128") : *scalar;
}

const brook_type& builtInType(const char* name) {
    if (const std::string_view wanted = name; wanted == "complex64" || wanted == "complex128") {
        static const std::array pairs{builtInType("float2"), builtInType("double2")};
        return pairs[wanted == "complex128"];
    }
    const brook_type* type = nullptr;
    check(brook_find_type(nullptr, name, &type));
    return *type;
}

bool isReal(const brook_type& scalar) {
    const ScalarRow& row = rowOf(scalar);
    return row.code == kDLFloat || row.code == kDLBfloat || row.isFixedPoint;
}

bool holds(const brook_type& scalar, int64_t value) {
    const uint8_t code = rowOf(scalar).code;
    const int bits = code == boolCode ? 1 : 8 * static_cast<int>(scalar.size) - (code == kDLInt);
    if (value < 0 && code != kDLInt) return false;
    return bits >= 63 || (value < 0 ? ~value : value) >> bits == 0;
}

bool isComplex(const brook_type& type) {
    const std::string_view name = type.name;
    return &type == &builtInType("complex64") || &type == &builtInType("complex128") ||
           name == "brook::Complex<float>" || name == "brook::Complex<double>";
}

const brook_type& unwrapped(const brook_type& type) {
    const bool isMatrix =
        type.field_count == 1 && std::string_view(type.name).starts_with("brook::Matrix<");
    return *(isMatrix ? type.fields[0].type : &type);
}

const brook_type* partOfPair(const brook_type& type) {
    if (type.kind == BROOK_VECTOR && type.length == 2) return type.element;
    return isComplex(type) ? type.fields[0].type : nullptr;
}

} // namespace brook::python
