#include "observe/settings.h"

#include "back_ends.h"

namespace brook::runtime::observe {

Settings Settings::fromEnvironment() {
    const auto isOn = [](const char* name) {
        return !environment(name).empty() && environment(name) != "0";
    };
    const std::string_view path = environment("BRT_TRACE");
    return {.profiles = isOn("BRT_PROFILE"),
            .tracePath = path.empty() ? nullptr : (new std::string(path))->c_str(),
            .marksRanges = isOn("NVTX_INJECTION64_PATH"),
            .checks = isOn("BRT_CHECK")};
}

} // namespace brook::runtime::observe
