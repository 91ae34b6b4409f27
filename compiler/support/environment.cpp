#include "support/environment.h"

#include <array>
#include <cstdlib>

namespace brook {

const char* nameOf(Env variable) {
#define BROOK_NAME(name) #name,
    constexpr std::array names{BROOK_VARIABLES(BROOK_NAME)};
#undef BROOK_NAME
    return names[static_cast<size_t>(variable)];
}

std::optional<std::string_view> environmentIfSet(Env variable) {
    const char* value = std::getenv(nameOf(variable));
    return value ? std::optional<std::string_view>(value) : std::nullopt;
}

} // namespace brook
