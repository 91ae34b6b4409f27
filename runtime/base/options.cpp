#include "base/options.h"

#include "base/failure.h"

#include <charconv>
#include <cmath>

namespace brook::runtime {

WatchOptions WatchOptions::fromEnvironment() {
    const auto isOn = [](Env variable) {
        return !environment(variable).empty() && environment(variable) != "0";
    };
    const std::string_view path = environment(Env::BRT_TRACE);
    return {.profiles = isOn(Env::BRT_PROFILE),
            .tracePath = path.empty() ? nullptr : (new std::string(path))->c_str(),
            .marksRanges = isOn(Env::NVTX_INJECTION64_PATH),
            .checks = isOn(Env::BRT_CHECK)};
}

FusionOptions FusionOptions::parse(std::string_view text) {
    FusionOptions parsed;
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
    if (watchOptions().checks) parsed.isOn = false;
    return parsed;
}

SlabOptions SlabOptions::fromEnvironment() {
    SlabOptions options;
    if (const auto seed = environmentIfSet(Env::BROOK_DETAIL_CUTS))
        options.seed = std::stoull(std::string(*seed));
    const std::string_view text = environment(Env::BRT_MEMORY_LIMIT);
    if (text.empty()) return options;
    double bytes = 0;
    std::string_view unit(std::from_chars(text.begin(), text.end(), bytes).ptr, text.end());
    constexpr std::string_view prefixes = "KMGT";
    if (const size_t power =
            unit.empty() ? prefixes.npos : prefixes.find(static_cast<char>(std::toupper(unit[0])));
        power != prefixes.npos) {
        bytes = std::ldexp(bytes, 10 * (static_cast<int>(power) + 1));
        unit.remove_prefix(unit.substr(1) == "iB" ? 2 : 1);
    }
    if ((!unit.empty() && unit != "B") || !(bytes >= 1 && bytes < 0x1p62))
        throw Failure(concat("BRT_MEMORY_LIMIT is '", text,
                             "', but it must be a number of bytes, such as 500M or 1.5G"));
    options.memoryLimit = static_cast<size_t>(bytes);
    return options;
}

TuningOptions TuningOptions::fromEnvironment() {
    const std::string_view text = environment(Env::BRT_TUNING);
    if (!text.empty() && text != "0" && text != "1" && text != "explain")
        throw Failure(concat("BRT_TUNING is '", text, "', but it can only be 0, 1 or explain"));
    TuningOptions options{text != "0" && !watchOptions().checks &&
                              !environmentIfSet(Env::BROOK_DETAIL_VARIANT),
                          text == "explain"};
    if (const auto number = environmentIfSet(Env::BROOK_DETAIL_CANDIDATE))
        options.candidate = std::stoul(std::string(*number));
    return options;
}

} // namespace brook::runtime
