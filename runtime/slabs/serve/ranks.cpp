#include "slabs/serve/ranks.h"

#include "base/default_arithmetic.h"
#include "device/back_ends.h"
#include "slabs/serve/server.h"

#include <cstdio>
#include <fcntl.h>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>

namespace brook::runtime::slabs {
namespace {

std::string ownVersion() { return concat("Brook " BROOK_VERSION ", protocol ", protocol); }

/// The number of the pipe's inode tells it from a later file with the same descriptor.
std::string nameOfTicket(int descriptor) {
    struct stat status{};
    return fstat(descriptor, &status) == 0 ? concat(descriptor, ':', status.st_ino) : "";
}

bool takeTicket() {
    const std::string name(environment(Env::BROOK_DETAIL_TICKET));
    const auto descriptor = static_cast<int>(std::strtol(name.c_str(), nullptr, 10));
    char ticket = 0;
    return !name.empty() && name == nameOfTicket(descriptor) && read(descriptor, &ticket, 1) == 1;
}

Ranks* joined = nullptr;

void dismissRanks() {
    if (joined->process != getpid()) return; // It is a child's copy.
    const std::lock_guard lock(joined->mutex);
    joined->areDismissed = true;
    for (int rank = 1; rank < joined->mpi.rankCount(); ++rank)
        joined->mpi.sendMessage(rank, toBytes({Control{Control::End}}));
    joined->mpi.leave();
}

/// Gives false after the last command.
bool carryOutBatch(Server& server, const Mpi& mpi) {
    const std::vector<Command> batch = commandsIn(mpi.receiveMessage(0));
    for (const Command& command : batch) server.carryOut(command);
    server.settle();
    const auto* last = std::get_if<Control>(&batch.back());
    return !last || last->kind != Control::End;
}

} // namespace

void leaveTicket() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_NONBLOCK) != 0 || write(ends[1], "", 1) != 1)
        throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    close(ends[1]);
    setenv(nameOf(Env::BROOK_DETAIL_TICKET), nameOfTicket(ends[0]).c_str(), 1);
}

Ranks* Ranks::join() {
    const std::optional<Launcher> launcher = Launcher::ofProcess();
    if (!launcher || !takeTicket()) return nullptr;
    joined = new Ranks{.mpi = Mpi(*launcher), .process = getpid()};
    const Mpi& mpi = joined->mpi;
    for (int rank = 1; rank < mpi.rankCount(); ++rank) {
        if (const std::string theirs = mpi.receiveMessage(rank); theirs != ownVersion())
            mpi.endJob(concat("rank ", rank, " has ", theirs, ", but rank 0 has ", ownVersion(),
                              "; install one version on all nodes"));
        joined->others.push_back(factsIn(mpi.receiveMessage(rank)));
    }
    std::atexit(dismissRanks);
    return joined;
}

Device& deviceOfRank(const Launcher& launcher) {
    const std::string_view runtime = environment(Env::BRT_RUNTIME);
    Device& first = chooseDevice(runtime, environment(Env::BRT_ADAPTER));
    if (!environment(Env::BRT_ADAPTER).empty() || !first.isGpu()) return first;
    const Devices& all = backEndNamed(first.backEnd())->devices();
    return *all[launcher.localRank % std::ranges::count_if(all, &Device::isGpu)];
}

void serve(const Launcher& launcher) {
    const DefaultArithmetic arithmetic;
    const Mpi mpi(launcher);
    try {
        mpi.sendMessage(0, ownVersion());
        Device& device = deviceOfRank(launcher);
        mpi.sendMessage(0, toBytes(DeviceFacts::of(device)));
        // Its memory goes with the process.
        Server& server = *new Server({&device}, &mpi);
        while (carryOutBatch(server, mpi)) continue;
    } catch (const std::exception&) {
        mpi.endJob(describeException(describeRank(mpi.rank()), BR_ERROR_KERNEL).what());
    }
    mpi.leave();
}

} // namespace brook::runtime::slabs
