#include "fusion/settings.h"

#include "back_ends.h"

#include <cstdio>
#include <set>

namespace brook::runtime::fusion {

Settings Settings::parse(std::string_view text) {
    Settings parsed;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view word = rest.substr(0, rest.find(','));
        rest.remove_prefix(std::min(word.size() + 1, rest.size()));
        if (word == "0" || word == "1")
            parsed.isOn = word == "1";
        else if (word == "always")
            parsed.isForced = true;
        else if (word == "explain")
            parsed.explains = true;
        else
            throw Failure(concat("BRT_FUSION is '", text,
                                 "', but its words can only be 0, 1, always and explain"));
    }
    if (observe::settings().checks) parsed.isOn = false;
    return parsed;
}

Settings& settings() {
    static Settings chosen = Settings::parse(environment("BRT_FUSION"));
    return chosen;
}

void explain(const std::string& line) {
    constexpr size_t mostRemembered = 4096;
    static std::mutex mutex;
    static auto& told = *new std::set<std::string>;
    const std::lock_guard lock(mutex);
    if (told.size() == mostRemembered) told.clear();
    if (told.insert(line).second) std::fprintf(stderr, "brook: fusion: %s\n", line.c_str());
}

} // namespace brook::runtime::fusion
