#include "values.h"

#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <sstream>

namespace plain {
namespace {

size_t sizeOf(const std::string& scalar) {
    static const std::map<std::string, size_t> sizes{
        {"bool", 1},   {"char", 1}, {"uchar", 1},      {"fixed", 1},  {"short", 2},
        {"ushort", 2}, {"half", 2}, {"shortfixed", 2}, {"int", 4},    {"uint", 4},
        {"float", 4},  {"long", 8}, {"ulong", 8},      {"double", 8}, {"bfloat16", 2}};
    return sizes.at(scalar);
}

template <typename T> uint64_t bitsOf(T value) {
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    return bits;
}

uint64_t bitsAt(const Field& field, const std::byte* element) {
    uint64_t bits = 0;
    std::memcpy(&bits, element + field.offset, field.size);
    return bits;
}

uint64_t floatBits(const Field& field, double value) {
    if (field.scalar == "bfloat16") return bitsOf(static_cast<float>(value)) >> 16;
    if (field.size == 2) return bitsOf(static_cast<_Float16>(value));
    return field.size == 4 ? bitsOf(static_cast<float>(value)) : bitsOf(value);
}

bool isFloat(const Field& field) {
    return field.scalar == "half" || field.scalar == "bfloat16" || field.scalar == "float" ||
           field.scalar == "double";
}

} // namespace

void Field::randomise(std::byte* element, Random& random, int percentOfEdges) const {
    const bool isEdge = static_cast<int>(random() % 100) < percentOfEdges;
    const uint64_t top = uint64_t{1} << (8 * size - 1);
    const int64_t small = static_cast<int64_t>(random() % 48) - 12;
    uint64_t bits = small;
    if (isFloat(*this)) {
        constexpr std::array<double, 10> edges{0,      0.5,    2.5,    0x1p23 + 1, 0x1p31,
                                               0x1p32, 0x1p63, 0x1p64, INFINITY,   NAN};
        const uint64_t edge = floatBits(*this, edges[random() % edges.size()]) - random() % 2;
        const std::array<uint64_t, 4> wild{edge, edge | top, random() % 4, random()};
        bits = isEdge ? wild[random() % 4]
                      : floatBits(*this, static_cast<double>(small) / (1 + random() % 7));
    } else if (scalar == "bool") {
        bits = random() % 2;
    } else if (isEdge || scalar.ends_with("fixed")) {
        bits = std::array<uint64_t, 6>{
            0, ~uint64_t{0}, top, top - 1, random(), random()}[random() % 6];
    }
    std::memcpy(element + offset, &bits, size);
}

bool Field::isSame(const std::byte* one, const std::byte* other) const {
    const auto isNan = [&](const std::byte* element) {
        return isFloat(*this) && (bitsAt(*this, element) & ~(uint64_t{1} << (8 * size - 1))) >
                                     floatBits(*this, INFINITY);
    };
    return bitsAt(*this, one) == bitsAt(*this, other) || (isNan(one) && isNan(other));
}

std::string Field::hexOf(const std::byte* element) const {
    std::ostringstream text;
    text << scalar << " 0x" << std::hex << bitsAt(*this, element);
    return text.str();
}

Layout::Layout(const std::vector<std::string>& members)
    : name(members.size() == 1 ? members[0] : "") {
    size_t alignment = 1;
    const auto alignTo = [&](size_t unit) { size = (size + unit - 1) / unit * unit; };
    for (std::string scalar : members) {
        const int lanes = scalar.find_last_of("234") == scalar.size() - 1 ? scalar.back() - '0' : 1;
        if (lanes > 1) scalar.pop_back();
        alignment = std::max(alignment, sizeOf(scalar));
        alignTo(sizeOf(scalar));
        for (int lane = 0; lane < lanes; ++lane, size += sizeOf(scalar))
            fields.push_back({scalar, sizeOf(scalar), size});
    }
    alignTo(alignment);
}

} // namespace plain
