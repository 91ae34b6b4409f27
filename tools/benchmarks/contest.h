// Sets a work up for us and for its peers, and checks that all agree.
#pragma once

#include "harness.h"
#include "job.h"
#include "works.h"

#include <memory>
#include <optional>

namespace bench {

/// Where peers keep their data.
struct PeerMemory {
    std::shared_ptr<char> (*allocate)(size_t bytes);
    void (*copy)(void* to, const void* from, size_t bytes);
    void (*clear)(void* memory, size_t bytes);
    void (*wait)();
};

struct Peer {
    std::string name;
    std::function<void(const Job&)> start; ///< If empty, it is our own kernel through OpenCL.
    bool hasOurResult = true;              ///< Otherwise it is a yardstick, such as a copy.
    std::optional<Work> ownWork{};         ///< If given, it is our own device on this work.
};

/// OpenCL is left out where it has no device.
Row contest(std::string name, Work work, const PeerMemory& memory, std::vector<Peer> peers);

} // namespace bench
