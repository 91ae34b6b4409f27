// Usage: mpirun -n RANKS jacobi_by_hand SIZE
// The Jacobi solver of loops.br, as one writes it in MPI: each rank has a slab with two ghost rows,
// and sweeps and tests in one loop. It prints the same two numbers.
#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

namespace {

class Slab {
public:
    Slab(int size, int rank, int ranks)
        : size_(size), first_(size * rank / ranks), rows_(size * (rank + 1) / ranks - first_),
          above_(rank > 0 ? rank - 1 : MPI_PROC_NULL),
          below_(rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL),
          u_(static_cast<size_t>(rows_ + 2) * size), next_(u_.size()) {
        for (int y = 0; y < rows_; ++y)
            for (int x = 0; x < size; ++x)
                row(u_, y)[x] = static_cast<float>((x * 7 + (first_ + y) * 13) % 101) / 101.0F;
    }

    float step() {
        exchange(0, above_, rows_, below_);
        exchange(rows_ - 1, below_, -1, above_);
        float change = 0;
        for (int y = 0; y < rows_; ++y) {
            const float* __restrict own = row(u_, y);
            float* __restrict out = row(next_, y);
            if (first_ + y == 0 || first_ + y == size_ - 1) {
                std::copy_n(own, size_, out);
                continue;
            }
            const int size = size_;
            out[0] = own[0];
            out[size - 1] = own[size - 1];
#pragma omp simd reduction(max : change)
            for (int x = 1; x < size - 1; ++x) {
                out[x] = 0.25F * (own[x - 1] + own[x + 1] + own[x - size] + own[x + size]);
                const float moved = std::abs(out[x] - own[x]);
                change = moved > change ? moved : change;
            }
        }
        u_.swap(next_);
        MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_FLOAT, MPI_MAX, MPI_COMM_WORLD);
        return change;
    }

    double total() {
        double sum = 0;
        for (const float* each = row(u_, 0); each != row(u_, rows_); ++each) sum += *each;
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        return sum;
    }

private:
    float* row(std::vector<float>& grid, int y) const {
        return &grid[static_cast<size_t>(y + 1) * size_];
    }

    void exchange(int sent, int to, int received, int from) {
        MPI_Sendrecv(row(u_, sent), size_, MPI_FLOAT, to, 0, row(u_, received), size_, MPI_FLOAT,
                     from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }

    int size_, first_, rows_, above_, below_;
    std::vector<float> u_, next_;
};

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a wrong argument may end it
int main(int count, char** arguments) {
    constexpr int warmRounds = 12;
    constexpr int timedRounds = 9;
    constexpr int stepsInRound = 16;
    MPI_Init(&count, &arguments);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    Slab slab(std::stoi(arguments[1]), rank, ranks);
    std::vector<double> seconds;
    for (int round = 0; round < warmRounds + timedRounds; ++round) {
        const double start = MPI_Wtime();
        for (int step = 0; step < stepsInRound; ++step) slab.step();
        if (round >= warmRounds) seconds.push_back(MPI_Wtime() - start);
    }
    std::ranges::sort(seconds);
    const double sum = slab.total();
    if (rank == 0) std::printf("%.6f %.9g\n", seconds[timedRounds / 2], sum);
    MPI_Finalize();
}
