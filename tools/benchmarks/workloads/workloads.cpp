#include "workloads/workloads.h"

#include "workloads/trial.h"

namespace bench {

namespace {

void add(std::vector<Row>& rows, const std::vector<Workload>& workloads, const PeerMemory& memory) {
    for (const Workload& workload : workloads)
        rows.push_back({workload.name, [memory, workload] {
                            Trial trial(memory);
                            return workload.prepare(trial);
                        }});
}

} // namespace

std::vector<Row> workloadRows(const PeerMemory& memory) {
    std::vector<Row> rows;
    for (const auto& some :
         {simulationWorkloads(), arrayWorkloads(), fieldWorkloads(), signalWorkloads()})
        add(rows, some, memory);
    return rows;
}

std::vector<Row> withChainRows(std::vector<Row> rows, const PeerMemory& memory) {
    add(rows, chainWorkloads(), memory);
    if (peer::isOnGpu) add(rows, softmaxWorkloads(), memory);
    return rows;
}

} // namespace bench
