// A workload's data, which we and the peer each have a copy of, and the step that each side takes.
#pragma once

#include "contest.h"
#include "workloads/peer_loops.h"

#include <cstdint>
#include <stdexcept>

namespace bench {

inline uint32_t mixed(uint32_t bits) {
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return bits ^ bits >> 16;
}

/// From 0 up to 1.
inline float randomAt(size_t index, uint32_t seed) {
    return static_cast<float>(mixed(static_cast<uint32_t>(index) + seed * 0x9e3779b9U) >> 8) /
           (1 << 24);
}

template <typename T> struct Both {
    brook::Stream<T> ours;
    T* theirs;
};

/// The rows of a sparse matrix, or the edges of a graph. Columns lie within 2^15 of the diagonal.
struct Sparse {
    Both<int> first;
    Both<int> column;
    int entries;
};

class Trial {
public:
    explicit Trial(const PeerMemory& memory) : memory_(memory) {}

    /// A GPU gets the first size, and a CPU the second.
    static int size(int onGpu, int onCpu) { return peer::isOnGpu ? onGpu : onCpu; }

    template <typename T> Both<T> zeros(const brook::Shape& shape) {
        const brook::Stream<T> stream(shape);
        blocks_.push_back(memory_.allocate(stream.size() * sizeof(T)));
        const Both<T> both{stream, reinterpret_cast<T*>(blocks_.back().get())};
        clearTheirs(both);
        return both;
    }

    template <typename T, typename At> Both<T> made(const brook::Shape& shape, const At& valueAt) {
        const Both<T> both = zeros<T>(shape);
        const auto count = static_cast<int64_t>(both.ours.size());
        const std::unique_ptr<T[]> values(new T[count]);
#pragma omp parallel for
        for (int64_t index = 0; index < count; ++index)
            values[index] = static_cast<T>(valueAt(index));
        both.ours.read(values.get());
        memory_.copy(both.theirs, values.get(), count * sizeof(T));
        return both;
    }

    template <typename T> Both<T> random(const brook::Shape& shape, float low = 0, float high = 1) {
        const auto seed = static_cast<uint32_t>(blocks_.size()) + 10;
        return made<T>(shape,
                       [=](size_t index) { return low + (high - low) * randomAt(index, seed); });
    }

    /// A wide row has 150 to 250 entries. Otherwise lengths follow Pareto's law, from 3 to 50,000.
    Sparse sparse(int rows, bool isWide) {
        std::vector<int> first(rows + 1);
        for (int row = 0; row < rows; ++row) {
            const float share = randomAt(row, 1);
            first[row + 1] =
                first[row] +
                static_cast<int>(isWide ? 150 + 101 * share
                                        : std::min(3 * std::pow(1 - share, -1 / 1.2F), 50000.0F));
        }
        std::vector<int> column(first[rows]);
#pragma omp parallel for
        for (int row = 0; row < rows; ++row)
            for (int entry = first[row]; entry < first[row + 1]; ++entry) {
                const float place = (static_cast<float>(entry - first[row]) + randomAt(entry, 2)) /
                                    static_cast<float>(first[row + 1] - first[row]);
                column[entry] =
                    (row + static_cast<int>(65536 * place) + rows - 32768 % rows) % rows;
            }
        return {made<int>(brook::Shape(rows + 1), [&](size_t index) { return first[index]; }),
                made<int>(brook::Shape(first[rows]), [&](size_t index) { return column[index]; }),
                first[rows]};
    }

    template <typename T> void clearTheirs(const Both<T>& both) const {
        memory_.clear(both.theirs, both.ours.size() * sizeof(T));
    }

    template <typename T> std::vector<T> theirs(const Both<T>& both) const {
        std::vector<T> values(both.ours.size());
        memory_.copy(values.data(), both.theirs, values.size() * sizeof(T));
        return values;
    }

    template <typename T> Contender copiesOf(const Both<T>& both, int count) const {
        const size_t bytes = both.ours.size() * sizeof(T);
        return {count == 1 ? "a copy" : std::to_string(count) + " copies",
                [=, copy = memory_.copy, target = memory_.allocate(bytes)] {
                    for (int done = 0; done < count; ++done) copy(target.get(), both.theirs, bytes);
                },
                memory_.wait};
    }

    /// Takes each step once, and compares `result` as values of type `Scalar`. The tolerance is
    /// relative to values above 1.
    template <typename Scalar, typename T>
    std::vector<Contender> between(const std::function<void()>& ourStep,
                                   const std::function<void()>& theirStep, const Both<T>& result,
                                   double tolerance = 0) const {
        ourStep();
        theirStep();
        const std::vector<T> expected = theirs(result);
        std::vector<T> got(expected.size());
        result.ours.write(got.data());
        const auto* first = reinterpret_cast<const Scalar*>(got.data());
        const auto isClose = [&](double a, double b) {
            return std::abs(a - b) <= tolerance * std::max(1.0, std::abs(b));
        };
        const size_t count = got.size() * sizeof(T) / sizeof(Scalar);
        if (!std::equal(first, first + count, reinterpret_cast<const Scalar*>(expected.data()),
                        isClose))
            throw std::runtime_error("our result is not that of the peer");
        // The peer's step keeps its memory alive.
        return {{"Brook", ourStep, [result] { result.ours.finish(); }, true},
                {peer::isOnGpu ? "plain CUDA" : "OpenMP loop",
                 [theirStep, blocks = blocks_] { theirStep(); }, memory_.wait}};
    }

    /// Adds a peer whose kernels are fused by hand, if there is one, and compares its result too.
    template <typename T>
    void addFusedByHand(std::vector<Contender>& all, const std::function<void()>& step,
                        const Both<T>& result, double tolerance = 0) const {
        if (!step) return;
        all.push_back(between<float>(all[0].start, step, result, tolerance)[1]);
        all.back().name = "fused by hand";
    }

private:
    PeerMemory memory_;
    std::vector<std::shared_ptr<char>> blocks_;
};

struct Workload {
    const char* name;
    std::vector<Contender> (*prepare)(Trial& trial);
};

std::vector<Workload> simulationWorkloads();
std::vector<Workload> arrayWorkloads();
std::vector<Workload> fieldWorkloads();
std::vector<Workload> signalWorkloads();
std::vector<Workload> chainWorkloads();
std::vector<Workload> softmaxWorkloads();

} // namespace bench
