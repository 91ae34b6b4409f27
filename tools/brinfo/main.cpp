// Lists each back end's devices, or why it has none, and marks the one that programs will use.
#include "back_ends.h"
#include "failure.h"

#include <cstdio>

using namespace brook::runtime;

int main(int count, char** words) {
    if (count > 1) {
        const std::string_view option = words[1];
        std::fputs(option == "--version"
                       ? "brinfo " BROOK_VERSION "\n"
                       : "Usage: brinfo\nLists the devices that Brook programs can use.\n",
                   stdout);
        return option == "--help" || option == "--version" ? 0 : 1;
    }
    for (BackEnd& backEnd : backEnds()) {
        std::printf("%s\n", std::string(backEnd.name()).c_str());
        if (backEnd.devices().empty()) std::printf("  missing: %s\n", backEnd.whyMissing().c_str());
        int adapter = 0;
        for (const Device* device : backEnd.devices())
            std::printf("  %d  %s (%s, %zu MiB)\n", adapter++,
                        device->name().substr(backEnd.name().size() + 2).c_str(),
                        device->isGpu() ? "GPU" : "CPU", device->memoryBytes() >> 20);
    }
    try {
        std::printf("default: %s\n", currentDevice().name().c_str());
        return 0;
    } catch (const Failure& failure) {
        std::printf("default: none: %s\n", failure.what());
        return 1;
    }
}
