#include "contest.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace bench {
namespace {

using brook::Shape;

/// Above any row's.
constexpr size_t pieceBytes = size_t{256} << 20;

char* piece(int which) {
    static const std::array pieces{std::make_unique_for_overwrite<char[]>(pieceBytes),
                                   std::make_unique_for_overwrite<char[]>(pieceBytes)};
    return pieces[which].get();
}

size_t rowLengthOf(const Shape& shape) { return shape.rank() == 1 ? 1 : shape[1]; }

void forEachPiece(const Data& data, const std::function<void(size_t first, size_t count)>& visit) {
    const size_t step =
        pieceBytes / data.elementBytes / rowLengthOf(data.shape) * rowLengthOf(data.shape);
    for (size_t first = 0; first < data.count(); first += step)
        visit(first, std::min(step, data.count() - first));
}

brook::BasicStream partOf(const brook::BasicStream& whole, size_t first, size_t count) {
    const Shape shape = whole.shape();
    const auto begin = static_cast<int64_t>(first / rowLengthOf(shape));
    const auto end = static_cast<int64_t>((first + count) / rowLengthOf(shape));
    return shape.rank() == 1 ? whole.domain(Shape(begin), Shape(end))
                             : whole.domain(Shape(begin, 0), Shape(end, shape[1]));
}

struct Entrant {
    Contender contender;
    Source result;
};

/// On the current device.
Entrant ours(const std::string& name, const Work& work) {
    Streams inputs;
    for (const Data& data : work.inputs) {
        inputs.push_back(data.makeStream(data.shape));
        forEachPiece(data, [&](size_t first, size_t count) {
            data.source(piece(0), first, count);
            partOf(inputs.back(), first, count).read(piece(0));
        });
    }
    const auto output = std::make_shared<brook::stream>(work.output.makeStream(work.output.shape));
    const auto start = [=] {
        if (work.make)
            *output = work.make(inputs);
        else
            work.call(inputs, *output);
    };
    return {{name, start, [=] { output->finish(); }, true},
            [=](void* to, size_t first, size_t count) { partOf(*output, first, count).write(to); }};
}

template <typename Action> auto on(brook::Device* device, const Action& action) {
    const auto restore = [](brook::Device* earlier) { brook::useDevices(earlier, 1, nullptr); };
    const std::unique_ptr<brook::Device, decltype(restore)> earlier(
        brook::useDevices(device, 1, nullptr), restore);
    return action();
}

Entrant throughOpenCl(const std::string& name, const Work& work, brook::Device* device) {
    Entrant entrant = on(device, [&] { return ours(name, work); });
    // A call may make temporaries.
    entrant.contender.start = [device, start = entrant.contender.start] { on(device, start); };
    return entrant;
}

brook::Device* openClDevice() {
    static brook::Device* const device = []() -> brook::Device* {
        try {
            unsigned count = 0;
            return brook::getDevices("opencl", &count);
        } catch (const brook::RuntimeError&) {
            return nullptr;
        }
    }();
    return device;
}

struct PeerData {
    std::vector<std::shared_ptr<char>> blocks;
    Job job{};

    PeerData(const Work& work, const PeerMemory& memory) {
        for (const Data& data : work.inputs) {
            char* block = blocks.emplace_back(memory.allocate(data.bytes())).get();
            job.inputs[blocks.size() - 1] = block;
            forEachPiece(data, [&](size_t first, size_t count) {
                data.source(piece(0), first, count);
                memory.copy(block + first * data.elementBytes, piece(0), count * data.elementBytes);
            });
        }
        job.output = blocks.emplace_back(memory.allocate(work.output.bytes())).get();
        job.width = static_cast<int>(work.positions[work.positions.rank() - 1]);
        job.height = work.positions.rank() == 1 ? 1 : static_cast<int>(work.positions[0]);
    }
};

void requireAgreement(const Work& work, const Source& got, const Source& expected,
                      const std::string& other) {
    forEachPiece(work.output, [&](size_t first, size_t count) {
        got(piece(0), first, count);
        expected(piece(1), first, count);
        const size_t bytes = count * work.output.elementBytes;
        const auto floatsOf = [](int which) {
            return reinterpret_cast<const float*>(piece(which));
        };
        const auto isClose = [&](double a, double b) {
            return std::abs(a - b) <= work.tolerance * std::max(1.0, std::abs(b));
        };
        const bool agrees = work.tolerance == 0
                                ? std::memcmp(piece(0), piece(1), bytes) == 0
                                : std::equal(floatsOf(0), floatsOf(0) + bytes / sizeof(float),
                                             floatsOf(1), isClose);
        if (!agrees) throw std::runtime_error("our result is not that of " + other);
    });
}

std::vector<Contender> prepare(const Work& work, const PeerMemory& memory,
                               const std::vector<Peer>& peers) {
    const Entrant us = ours("Brook", work);
    us.contender.start();
    if (work.output.source) requireAgreement(work, us.result, work.output.source, "the host");

    const auto data = std::make_shared<PeerData>(work, memory);
    const Source peersResult = [&](void* to, size_t first, size_t count) {
        const size_t size = work.output.elementBytes;
        memory.copy(to, static_cast<char*>(data->job.output) + first * size, count * size);
    };
    std::vector<Contender> all{us.contender};
    for (const Peer& peer : peers) {
        if (!peer.start && !peer.ownWork && !openClDevice()) continue;
        const Entrant entrant =
            peer.start     ? Entrant{{peer.name, [data, start = peer.start] { start(data->job); },
                                      memory.wait},
                                 peersResult}
            : peer.ownWork ? ours(peer.name, *peer.ownWork)
                           : throughOpenCl(peer.name, work, openClDevice());
        all.push_back(entrant.contender);
        if (!peer.hasOurResult) continue;
        memory.clear(data->job.output, work.output.bytes());
        entrant.contender.start();
        requireAgreement(work, us.result, entrant.result, peer.name);
    }
    return all;
}

} // namespace

Row contest(std::string name, Work work, const PeerMemory& memory, std::vector<Peer> peers) {
    return {std::move(name), [work = std::move(work), memory, peers = std::move(peers)] {
                return prepare(work, memory, peers);
            }};
}

} // namespace bench
