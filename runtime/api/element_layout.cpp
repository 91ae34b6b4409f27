// The host knows a struct only by its name and size. Its fields come from the kernels that take it.
#include "api/element_types.h"
#include "api/hooks.h"
#include "base/fork.h"
#include "kernel/loaded_module.h"
#include "launch/numbers.h"
#include "support/text.h"

#include <algorithm>
#include <mutex>

namespace brook::runtime {
namespace {

struct StructSources {
    std::mutex mutex;
    std::vector<detail::FileImage*> files;
};

StructSources& structSources() {
    static auto& sources = *new StructSources;
    return sources;
}

/// Gives `use` the files that have a StructSource.
template <typename Use> auto withStructSources(const Use& use) {
    const ForkGuard guard;
    const std::lock_guard lock(structSources().mutex);
    return use(structSources().files);
}

bool haveSameMembers(const module::Type& one, const module::Type& other) {
    return one.name == other.name && one.size == other.size &&
           std::ranges::equal(one.members, other.members,
                              [](const module::Member& first, const module::Member& second) {
                                  return first.name == second.name &&
                                         first.offset == second.offset &&
                                         haveSameMembers(first.type, second.type);
                              });
}

/// Looks for the struct in `type` and its parts.
void findStruct(const module::Type& type, const TypeId& wanted, const module::Type*& found) {
    for (const module::Member& member : type.members) findStruct(member.type, wanted, found);
    if (type.isNumeric() || type.isArray() || !TypeId{wanted.size, {}, type.name}.matches(wanted))
        return;
    if (found && !haveSameMembers(*found, type))
        detail::refuse(concat("the program's kernels take several structs named ", type.name));
    found = &type;
}

/// What the element is, or is an array of.
std::optional<module::Type> itemOf(const TypeId& element) {
    const module::Type* found = nullptr;
    if (element.name.empty() && !element.isUnknown())
        for (detail::FileImage* file : withStructSources([](const auto& all) { return all; }))
            for (const module::Kernel& kernel : moduleOf(*file).kernels)
                for (const module::Parameter& parameter : kernel.signature.parameters)
                    findStruct(parameter.type, element, found);
    if (found) return *found;
    const auto numeric = numericTypeNamed(element.name.empty() ? element.spelling : element.name);
    if (numeric) return detail::layoutOf(numeric->scalar, numeric->components);
    return std::nullopt;
}

} // namespace
} // namespace brook::runtime

namespace brook {

detail::StructSource::StructSource(FileImage& file) : file_(&file) {
    runtime::withStructSources([&](auto& files) { files.push_back(file_); });
}

detail::StructSource::~StructSource() {
    runtime::withStructSources([&](auto& files) { std::erase(files, file_); });
}

module::Type detail::layoutOf(ir::Scalar scalar, int components) {
    return {.name = concat(brookName(scalar), components > 1 ? concat(components) : ""),
            .size = sizeOf(scalar) * components,
            .alignment = sizeOf(scalar),
            .scalar = std::string(brookName(scalar)),
            .components = components,
            .members = {}};
}

module::Type detail::layoutOf(const ElementType& type) {
    const auto element = runtime::TypeId::of(type);
    const std::optional<module::Type> item = runtime::itemOf(element);
    if (!item || element.size % item->size != 0)
        refuse(concat("the fields of ", element.describe(),
                      " are not known, since no kernel of the program takes it"));
    if (item->size == element.size) return *item;
    const int length = static_cast<int>(element.size / item->size);
    return {.name = concat(item->name, '[', length, ']'),
            .size = static_cast<uint32_t>(element.size),
            .alignment = item->alignment,
            .length = length,
            .members = {{"", 0, *item}}};
}

} // namespace brook
