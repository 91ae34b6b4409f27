// The widest gap between some numbers. Thrust sorts them, Brook subtracts neighbours, and Thrust
// finds the largest result, all in Thrust's memory.
#include "kernels.h"

#include <brook/interop.h>

#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

struct Larger {
    __host__ __device__ int operator()(int a, int b) const { return a < b ? b : a; }
};

int main() {
    brook::throwOnError();
    std::vector<int> numbers(1 << 22);
    std::mt19937 random(1);
    std::generate(numbers.begin(), numbers.end(), [&] { return static_cast<int>(random() >> 1); });
    thrust::device_vector<int> sorted(numbers.begin(), numbers.end());
    thrust::device_vector<int> differences(numbers.size());
    cudaDeviceSynchronize();

    cudaStream_t queue = nullptr;
    cudaStreamCreateWithFlags(&queue, cudaStreamNonBlocking);
    const auto policy = thrust::cuda::par_nosync.on(queue);
    thrust::sort(policy, sorted.begin(), sorted.end());

    const brook::Shape shape(numbers.size());
    const brook::Stream<int> result = brook::wrapCuda(differences.data().get(), shape, queue);
    gaps(brook::wrapCuda(sorted.data().get(), shape, queue), result);

    const brook::CudaAccess<int> access(result, queue);
    const int widest =
        thrust::reduce(policy, access.data(), access.data() + result.size(), 0, Larger());

    std::sort(numbers.begin(), numbers.end());
    std::adjacent_difference(numbers.begin(), numbers.end(), numbers.begin());
    const int expected = *std::max_element(numbers.begin() + 1, numbers.end());
    std::printf("the widest gap is %d\n%s\n", widest, widest == expected ? "ok" : "wrong");
    return widest == expected ? 0 : 1;
}
