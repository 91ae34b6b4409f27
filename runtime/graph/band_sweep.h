// Runs a group on the CPU, band by band. That suits reductions of rows with the maps around them,
// and chains that resize their streams.
#pragma once

#include "graph/executor.h"
#include "graph/tile_sweep.h"

namespace brook::runtime::graph {

class BandSweeps {
public:
    Executor::Result run(const Group& group, Device& device, Reservations& reservations);

private:
    struct Known;

    std::shared_ptr<Known> find(const Recipe& recipe);

    std::mutex mutex_;
    std::map<Recipe, std::shared_ptr<Known>> known_;
};

} // namespace brook::runtime::graph
