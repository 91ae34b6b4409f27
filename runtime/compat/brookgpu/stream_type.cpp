#include "compat/brookgpu/stream_type.h"

#include <algorithm>
#include <map>

namespace brook {
namespace {

struct Named {
    std::string_view name;
    unsigned size;
};

/// By StreamType.
constexpr std::array<Named, __BRTINT + 1> types{{{"", 0},
                                                 {"float", 4},
                                                 {"float2", 8},
                                                 {"float3", 12},
                                                 {"float4", 16},
                                                 {"fixed", 1},
                                                 {"fixed2", 2},
                                                 {"fixed3", 3},
                                                 {"fixed4", 4},
                                                 {"shortfixed", 2},
                                                 {"shortfixed2", 4},
                                                 {"shortfixed3", 6},
                                                 {"shortfixed4", 8},
                                                 {"double", 8},
                                                 {"double2", 16},
                                                 {"char", 1},
                                                 {"char2", 2},
                                                 {"char3", 3},
                                                 {"char4", 4},
                                                 {"int", 4}}};

std::vector<StreamType> describeFields(const detail::ElementType& type) {
    std::string_view name = type.name ? type.name : "a struct";
    if (name.starts_with('u')) name.remove_prefix(1);
    const auto* found = std::ranges::find(types, name, &Named::name);
    if (found != types.end()) return {static_cast<StreamType>(found - types.begin())};
    // Several fields, so that the list never passes for a plain float.
    const bool areFloats = type.size % sizeof(float) == 0 && type.size > sizeof(float);
    return {areFloats ? std::vector(type.size / sizeof(float), __BRTFLOAT)
                      : std::vector(type.size, __BRTCHAR)};
}

/// The lists that getStreamType has given out. A list's address tells its exact type again.
class FieldLists {
public:
    static FieldLists& all() {
        static auto& lists = *new FieldLists;
        return lists;
    }

    const StreamType* listOf(const detail::ElementType& type) {
        const runtime::TypeId id = runtime::TypeId::of(type);
        const std::lock_guard lock(mutex_);
        std::vector<StreamType>& fields = lists_[Key(id.size, id.name, id.spelling)];
        if (fields.empty()) {
            fields = describeFields(type);
            fields.push_back(__BRTNONE);
        }
        return fields.data();
    }

    std::optional<detail::ElementType> typeOf(const StreamType* list) {
        const std::lock_guard lock(mutex_);
        for (const auto& [key, fields] : lists_) {
            const auto& [size, name, spelling] = key;
            if (fields.data() == list)
                return {{size, name.empty() ? nullptr : name.c_str(), spelling.c_str()}};
        }
        return std::nullopt;
    }

private:
    using Key = std::tuple<size_t, std::string, std::string>;

    std::mutex mutex_;
    std::map<Key, std::vector<StreamType>> lists_;
};

} // namespace

unsigned getElementSize(StreamType type) {
    return type < 0 || type > __BRTINT ? 0 : types[type].size;
}

const StreamType* detail::fieldsOf(const ElementType& type) {
    const runtime::ForkGuard guard;
    return FieldLists::all().listOf(type);
}

detail::ElementType runtime::elementTypeOf(const StreamType* fields) {
    const ForkGuard guard;
    if (const auto exact = FieldLists::all().typeOf(fields)) return *exact;
    size_t size = 0;
    for (const StreamType* field = fields; field && *field != __BRTNONE; ++field)
        size += getElementSize(*field);
    if (size == 0) throw Failure("the list of fields is empty");
    // BrookGPU's integers stand for both signs, so only their size is known.
    const bool hasName = fields[1] == __BRTNONE && fields[0] < __BRTCHAR;
    return {size, hasName ? types[fields[0]].name.begin() : nullptr, nullptr};
}

Shape runtime::readShape(std::va_list& arguments) {
    std::vector<int> extents;
    while (extents.size() <= Shape::MaxRank) {
        const int extent = va_arg(arguments, int);
        if (extent == -1) break;
        extents.push_back(extent);
    }
    return Shape::fromSlowest(static_cast<int>(extents.size()), extents.data());
}

} // namespace brook
