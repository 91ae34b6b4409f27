#include "slabs/serve/launcher.h"

#include "support/environment.h"
#include "support/text.h"

#include <array>
#include <charconv>
#include <sstream>
#include <unistd.h>

namespace brook::runtime::slabs {
namespace {

int numberAt(std::string_view text, int otherwise) {
    std::from_chars(text.begin(), text.end(), otherwise);
    return otherwise;
}

int numberIn(Env variable, int otherwise) { return numberAt(environment(variable), otherwise); }

/// Slurm lists the ranks of each node, and writes "2,2,2,1" as "2(x3),1".
int localCountInSlurm() {
    int nodesBefore = numberIn(Env::SLURM_NODEID, 0);
    std::istringstream list{std::string(environment(Env::SLURM_STEP_TASKS_PER_NODE))};
    for (std::string entry; std::getline(list, entry, ',');) {
        const size_t times = entry.find('x');
        nodesBefore -= times == std::string::npos ? 1 : numberAt(entry.substr(times + 1), 1);
        if (nodesBefore < 0) return std::max(numberAt(entry, 1), 1);
    }
    return 1;
}

} // namespace

std::optional<Launcher> Launcher::ofProcess() {
    using enum Env;
    std::optional<Launcher> found;
    const int inSlurm = numberIn(SLURM_LOCALID, 0);
    // Slurm's variables also reach the ranks of an mpirun in one of its jobs, so they come last.
    if (environmentIfSet(OMPI_COMM_WORLD_SIZE))
        found = {"Open MPI's launcher",
                 {"libmpi.so.40"},
                 numberIn(OMPI_COMM_WORLD_RANK, 0),
                 numberIn(OMPI_COMM_WORLD_SIZE, 1),
                 numberIn(OMPI_COMM_WORLD_LOCAL_RANK, 0),
                 numberIn(OMPI_COMM_WORLD_LOCAL_SIZE, 1)};
    else if (environmentIfSet(PMI_SIZE))
        found = {"a launcher of MPICH's kind",
                 {"libmpi.so.12", "libmpich.so.12", "libmpi_abi.so.1", "libmpi_abi.so.0"},
                 numberIn(PMI_RANK, 0),
                 numberIn(PMI_SIZE, 1),
                 numberIn(MPI_LOCALRANKID, inSlurm),
                 numberIn(MPI_LOCALNRANKS, localCountInSlurm())};
    else if (environmentIfSet(SLURM_STEP_NUM_TASKS))
        found = {"srun",
                 {"libmpi.so.40", "libmpi.so.12", "libmpich.so.12"},
                 numberIn(SLURM_PROCID, 0),
                 numberIn(SLURM_STEP_NUM_TASKS, 1),
                 inSlurm,
                 localCountInSlurm()};
    if (const std::string_view named = environment(BRT_MPI); found && !named.empty())
        found->libraries = {std::string(named)};
    return found;
}

std::string describeRank(int rank) {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    return concat("rank ", rank, " on ", host.data());
}

} // namespace brook::runtime::slabs
