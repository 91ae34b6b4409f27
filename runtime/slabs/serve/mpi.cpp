#include "slabs/serve/mpi.h"

#include "base/failure.h"
#include "support/shared_library.h"

#include <array>
#include <bit>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <thread>
#include <utility>

namespace brook::runtime::slabs {
namespace {

constexpr int messageTag = 0;
constexpr int dataTag = 1;
/// A message begins with its length, and most fit in their first piece. Ranks of every version must
/// agree on this, so that they can tell each other their versions.
constexpr size_t firstPieceBytes = 4000;
constexpr size_t roomInFirstPiece = firstPieceBytes - sizeof(uint64_t);
constexpr size_t laterPieceBytes = size_t{1} << 30;

/// The constants that differ between the binary interfaces.
struct Interface {
    Mpi::Handle world;
    Mpi::Handle byte;
    Mpi::Handle noStatus;
    int serializedThreads;
};

Interface interfaceOf(const SharedLibrary& library) {
    const auto addressOf = [&](const char* symbol) {
        char* object = nullptr;
        library.bind(object, symbol);
        return std::bit_cast<Mpi::Handle>(object);
    };
    int major = 0;
    int minor = 0;
    if (library.has("MPI_Abi_get_version")) {
        int (*getVersion)(int*, int*) = nullptr;
        library.bind(getVersion, "MPI_Abi_get_version");
        getVersion(&major, &minor);
    }
    if (major > 0) return {0x101, 0x247, 0, 2048};
    if (library.has("ompi_mpi_comm_world"))
        return {addressOf("ompi_mpi_comm_world"), addressOf("ompi_mpi_byte"), 0, 2};
    return {0x44000000, 0x4c00010d, 1, 2};
}

SharedLibrary libraryOf(const Launcher& launcher) try {
    return SharedLibrary(launcher.libraries);
} catch (const std::runtime_error& error) {
    throw Failure(concat(launcher.name, " started this job, but its library cannot be opened: ",
                         error.what(), "; set BRT_MPI to its path"));
}

} // namespace

Mpi::Mpi(const Launcher& launcher)
    : isCrowded_(std::cmp_greater(launcher.localCount, std::thread::hardware_concurrency())) {
    const SharedLibrary library = libraryOf(launcher);
    int (*initialized)(int*) = nullptr;
    int (*init)(int*, char***, int, int*) = nullptr;
    int (*getRank)(Handle, int*) = nullptr;
    int (*getSize)(Handle, int*) = nullptr;
    library.bind(initialized, "MPI_Initialized");
    library.bind(init, "MPI_Init_thread");
    library.bind(getRank, "MPI_Comm_rank");
    library.bind(getSize, "MPI_Comm_size");
    library.bind(send_, "MPI_Isend");
    library.bind(receive_, "MPI_Irecv");
    library.bind(test_, "MPI_Test");
    library.bind(abort_, "MPI_Abort");
    library.bind(finalize_, "MPI_Finalize");
    const Interface interface = interfaceOf(library);
    world_ = interface.world;
    byte_ = interface.byte;
    noStatus_ = interface.noStatus;

    int isInUse = 0;
    initialized(&isInUse);
    if (isInUse) throw Failure("this program uses MPI itself, so it must be run without brrun");
    int threads = 0;
    init(nullptr, nullptr, interface.serializedThreads, &threads);
    getRank(world_, &rank_);
    getSize(world_, &rankCount_);
    if (rankCount_ != launcher.rankCount)
        throw Failure(concat(launcher.name, " started ", counted(launcher.rankCount, "rank"),
                             ", but the MPI library in ", library.folder(), " sees ", rankCount_,
                             ", so the two do not match; set BRT_MPI to the launcher's library"));
}

Mpi::Request Mpi::startSending(int rank, const void* data, int64_t bytes) const {
    Request request = 0;
    send_(data, static_cast<int>(bytes), byte_, rank, dataTag, world_, &request);
    return request;
}

Mpi::Request Mpi::startReceiving(int rank, void* data, int64_t bytes) const {
    Request request = 0;
    receive_(data, static_cast<int>(bytes), byte_, rank, dataTag, world_, &request);
    return request;
}

// MPI_Wait would spin, and starve any ranks that share this core.
void Mpi::poll(Request& request, bool maySleep) const {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    for (int isDone = 0; test_(&request, &isDone, noStatus_), !isDone;) {
        const auto waited = std::chrono::steady_clock::now() - start;
        if (maySleep && waited > 20ms)
            std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 200, 2ms));
        else if (waited > (isCrowded_ ? 5us : 5ms))
            std::this_thread::yield();
    }
}

void Mpi::sendMessage(int rank, std::string_view message) const {
    const auto sendPiece = [&](const char* data, size_t bytes) {
        Request request = 0;
        send_(data, static_cast<int>(bytes), byte_, rank, messageTag, world_, &request);
        poll(request, false);
    };
    std::array<char, firstPieceBytes> first; // NOLINT(*-member-init): filled as far as it is sent
    const uint64_t length = message.size();
    std::memcpy(first.data(), &length, sizeof length);
    sendPiece(first.data(), sizeof length + message.copy(&first[sizeof length], roomInFirstPiece));
    for (size_t done = roomInFirstPiece; done < length; done += laterPieceBytes)
        sendPiece(&message[done], std::min(length - done, laterPieceBytes));
}

std::string Mpi::receiveMessage(int rank) const {
    const auto receivePiece = [&](char* data, size_t bytes, bool maySleep) {
        Request request = 0;
        receive_(data, static_cast<int>(bytes), byte_, rank, messageTag, world_, &request);
        poll(request, maySleep);
    };
    std::string message(firstPieceBytes, '\0');
    receivePiece(message.data(), firstPieceBytes, true);
    uint64_t length = 0;
    std::memcpy(&length, message.data(), sizeof length);
    message.erase(0, sizeof length).resize(length);
    for (size_t done = roomInFirstPiece; done < length; done += laterPieceBytes)
        receivePiece(&message[done], std::min(length - done, laterPieceBytes), false);
    return message;
}

void Mpi::endJob(const std::string& why) const {
    std::fprintf(stderr, "brook: error: %s\n", why.c_str());
    std::fflush(nullptr);
    // MPICH's launcher drops the output that it has not yet passed on.
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    abort_(world_, EXIT_FAILURE);
    std::_Exit(EXIT_FAILURE);
}

} // namespace brook::runtime::slabs
