#include "npy_types.h"

#include "../shapes.h"
#include "api/hooks.h"
#include "support/text.h"

#include <algorithm>

namespace brook::algorithms {
namespace {

using ir::Scalar;

/// The fixed types go as their raw integers. NumPy has no bfloat16, and writes that of its
/// extension ml_dtypes as two plain bytes.
NpyType npyTypeOf(Scalar scalar) {
    const char kind = scalar == Scalar::Bool                     ? 'b'
                      : scalar == Scalar::BFloat16               ? 'V'
                      : isFloat(scalar) && !isFixedPoint(scalar) ? 'f'
                      : isSigned(scalar)                         ? 'i'
                                                                 : 'u';
    return {kind, sizeOf(scalar), false, {}};
}

int partsOf(const NpyType& type) { return type.kind == 'c' ? 2 : 1; }

NpyType realPartOf(const NpyType& type) {
    return type.kind == 'c' ? NpyType{'f', type.size / 2, type.isSwapped, {}} : type;
}

/// With a complex number as a last axis of two reals, and without axes of 1.
std::vector<int64_t> axesOf(const NpyField& field) {
    std::vector<int64_t> axes = field.shape;
    axes.push_back(partsOf(field.type));
    std::erase(axes, 1);
    return axes;
}

std::string describe(const NpyField& field) {
    return field.shape.empty()
               ? field.type.name()
               : concat(field.type.name(), " of shape ", describeNpyShape(field.shape));
}

class Matcher {
public:
    ItemMoves result;

    /// The offsets count from the start of an item, and the names are whole paths.
    void match(const NpyField& from, const NpyField& to) {
        const NpyType source = realPartOf(from.type);
        const NpyType target = realPartOf(to.type);
        const bool isStruct = !target.fields.empty();
        const std::vector<int64_t> axes = axesOf(to);
        if (source.kind != target.kind || source.fields.empty() == isStruct ||
            (!isStruct && source.size != target.size) || axesOf(from) != axes)
            return refuse(concat(to.name.empty() ? "it" : concat("its field '", to.name, '\''),
                                 " holds ", describe(from), ", not ", describe(to)));
        const int64_t count = productOf(axes);
        for (int64_t index = 0; index < count && result.mismatch.empty(); ++index) {
            const uint64_t fromOffset = from.offset + index * source.size;
            const uint64_t toOffset = to.offset + index * target.size;
            if (isStruct)
                matchFields(source, fromOffset, target, toOffset, to.name);
            else
                result.moves.push_back({fromOffset, toOffset, static_cast<uint32_t>(target.size),
                                        source.isSwapped, target.kind == 'b'});
        }
    }

private:
    void matchFields(const NpyType& from, uint64_t fromOffset, const NpyType& to, uint64_t toOffset,
                     const std::string& path) {
        const auto pathOf = [&](const NpyField& field) {
            return concat(path, path.empty() ? "" : ".", field.name);
        };
        for (const NpyField& wanted : to.fields) {
            const auto found = std::ranges::find(from.fields, wanted.name, &NpyField::name);
            if (found == from.fields.end())
                return refuse(concat("it has no field '", pathOf(wanted), '\''));
            match({{}, fromOffset + found->offset, found->type, found->shape},
                  {pathOf(wanted), toOffset + wanted.offset, wanted.type, wanted.shape});
        }
        for (const NpyField& given : from.fields)
            if (std::ranges::count(to.fields, given.name, &NpyField::name) == 0)
                return refuse(concat("the struct lacks its field '", pathOf(given), '\''));
    }

    void refuse(std::string why) {
        if (result.mismatch.empty()) result.mismatch = std::move(why);
    }
};

} // namespace

NpyField npyFieldOf(const module::Type& type) {
    NpyField field;
    if (type.isNumeric()) {
        field.type = npyTypeOf(*ir::scalarWithBrookName(type.scalar));
        if (type.components > 1) field.shape = {type.components};
    } else if (type.isArray()) {
        field = npyFieldOf(type.members.at(0).type);
        field.shape.insert(field.shape.begin(), type.length);
    } else {
        field.type.size = type.size;
        for (const module::Member& member : type.members) {
            NpyField& part = field.type.fields.emplace_back(npyFieldOf(member.type));
            part.name = member.name;
            part.offset = member.offset;
        }
    }
    return field;
}

module::Type brookTypeOf(const InputFile& file, const NpyType& type) {
    if (!type.fields.empty()) file.fail("it holds structs, so name their type: load<T>(path)");
    const NpyType real = realPartOf(type);
    for (const ir::ScalarInfo& row : ir::scalarTable)
        if (npyTypeOf(row.type).kind == real.kind && row.size == real.size)
            return detail::layoutOf(row.type, partsOf(type));
    file.fail(concat("it holds ", type.name(), ", for which Brook has no type"));
}

ItemMoves movesBetween(const NpyType& from, const NpyType& to) {
    Matcher matcher;
    matcher.match({{}, 0, from, {}}, {{}, 0, to, {}});
    return std::move(matcher.result);
}

} // namespace brook::algorithms
