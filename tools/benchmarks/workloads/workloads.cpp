#include "workloads/workloads.h"

#include "workloads/trial.h"

namespace bench {

std::vector<Row> workloadRows(const PeerMemory& memory) {
    std::vector<Row> rows;
    for (const auto& some : {simulationWorkloads(), arrayWorkloads(), fieldWorkloads()})
        for (const Workload& workload : some)
            rows.push_back({workload.name, [memory, workload] {
                                Trial trial(memory);
                                return workload.prepare(trial);
                            }});
    return rows;
}

} // namespace bench
