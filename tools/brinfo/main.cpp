// Lists each back end's devices, or why it has none, and names the one that programs will use.
#include "check.h"
#include "device/opencl/opencl_device.h"
#include "slabs/current_device.h"

#include <nlohmann/json.hpp>

#include <cstdio>

namespace {

using namespace brook;
using namespace brook::runtime;
using Json = nlohmann::ordered_json;

constexpr const char* usage = R"(Usage: brinfo [--check] [--json]
Lists the devices that Brook programs can use.

  --check    run small kernels on each; say where its arithmetic differs from IEEE's,
             and what to install where they fail
  --json     print one JSON object, for scripts
  --help     print this text
  --version  print the version
)";

const char* kindOf(const runtime::Device& device) {
    if (device.isGpu()) return "GPU";
    return isOpenClAccelerator(device) ? "accelerator" : "CPU";
}

Json describeBackEnd(BackEnd& backEnd, bool checks, bool& isWell) {
    Json facts{{"name", backEnd.name()}, {"devices", Json::array()}};
    if (backEnd.devices().empty()) facts["missing"] = backEnd.whyMissing();
    if (backEnd.devices().empty() && checks)
        facts["advice"] = brinfo::adviceOn(backEnd.name(), false);
    for (runtime::Device* device : backEnd.devices()) {
        Json& each = facts["devices"].emplace_back(
            Json{{"adapter", facts["devices"].size()},
                 {"name", device->name().substr(backEnd.name().size() + 2)},
                 {"kind", kindOf(*device)},
                 {"memoryBytes", device->memoryBytes()}});
        if (!checks) continue;
        const auto [failure, differences] = brinfo::checkDevice(*device);
        each["works"] = failure.empty();
        if (!differences.empty()) each["differences"] = differences;
        if (failure.empty()) continue;
        each["failure"] = failure;
        each["advice"] = brinfo::adviceOn(backEnd.name(), true);
        isWell = false;
    }
    return facts;
}

std::string asText(const Json& report) {
    std::string text;
    const auto addIfThere = [&](const Json& facts, const char* key, const char* start) {
        if (facts.contains(key)) append(text, start, facts[key].get<std::string>(), '\n');
    };
    for (const Json& backEnd : report["backEnds"]) {
        addIfThere(backEnd, "name", "");
        addIfThere(backEnd, "missing", "  missing: ");
        addIfThere(backEnd, "advice", "  advice: ");
        for (const Json& device : backEnd["devices"]) {
            append(text, "  ", device["adapter"].get<int>(), "  ",
                   device["name"].get<std::string>(), " (", device["kind"].get<std::string>(), ", ",
                   device["memoryBytes"].get<size_t>() >> 20, " MiB)",
                   device.contains("differences") ? ": runs, but its arithmetic differs\n"
                   : device.value("works", false) ? ": works\n"
                                                  : "\n");
            for (const Json& difference : device.value("differences", Json::array()))
                append(text, "     ", difference.get<std::string>(), '\n');
            addIfThere(device, "failure", "     fails: ");
            addIfThere(device, "advice", "     advice: ");
        }
    }
    const bool hasDefault = !report["default"].is_null();
    addIfThere(report, hasDefault ? "default" : "whyNoDefault",
               hasDefault ? "default: " : "default: none: ");
    return text;
}

int report(bool checks, bool isForScripts) {
    Json facts{{"version", BROOK_VERSION}, {"backEnds", Json::array()}, {"default", nullptr}};
    bool isWell = true;
    try {
        facts["default"] = defaultDevice().name();
    } catch (const Failure& failure) {
        facts["whyNoDefault"] = failure.what();
        isWell = false;
    }
    for (BackEnd& backEnd : backEnds())
        facts["backEnds"].push_back(describeBackEnd(backEnd, checks, isWell));
    const std::string text = isForScripts
                                 ? facts.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'
                                 : asText(facts);
    std::fputs(text.c_str(), stdout);
    return isWell ? 0 : 1;
}

} // namespace

int main(int count, char** words) try {
    bool checks = false;
    bool isForScripts = false;
    for (const std::string_view option : std::span(words, count).subspan(1)) {
        if (option == "--help" || option == "--version") {
            std::fputs(option == "--help" ? usage : "brinfo " BROOK_VERSION "\n", stdout);
            return 0;
        }
        if (option != "--check" && option != "--json")
            throw Failure(concat("unknown option '", option, "'; see brinfo --help"));
        (option == "--check" ? checks : isForScripts) = true;
    }
    return report(checks, isForScripts);
} catch (const std::exception& error) {
    std::fprintf(stderr, "brinfo: error: %s\n", error.what());
    return 1;
}
