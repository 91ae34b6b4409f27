// Keeps the plans of jobs that come back. Every rank waits while the program's process plans.
#pragma once

#include "slabs/plan.h"

namespace brook::runtime::slabs {

class PlanCache {
public:
    /// As `planOf`. The result lasts until the next call.
    const Plan& find(const Job& job, const Sites& sites, const Store& store);

private:
    struct Known {
        std::vector<Footprints::Constant> constants; ///< Those that it depends on.
        Plan plan;
    };

    Footprints footprints_;
    std::unordered_map<std::string, std::vector<Known>> known_; ///< By all else that it depends on.
    size_t slabCount_ = 0;
};

} // namespace brook::runtime::slabs
