#include "base/options.h"

#include "base/failure.h"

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
