// Usage: bench_link BYTES_IN BYTES_OUT
// Prints the seconds in which the GPU takes in and gives out so many bytes of pinned memory at
// once.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

int main(int count, char** arguments) {
    if (count < 3) return 2;
    const size_t bytes[2] = {std::strtoull(arguments[1], nullptr, 10),
                             std::strtoull(arguments[2], nullptr, 10)};
    void* host[2];
    void* device[2];
    cudaStream_t queues[2];
    for (int way = 0; way < 2; ++way) {
        cudaMallocHost(&host[way], bytes[way]);
        cudaMalloc(&device[way], bytes[way]);
        cudaStreamCreate(&queues[way]);
    }
    double seconds[5];
    for (double& each : seconds) {
        const auto start = std::chrono::steady_clock::now();
        cudaMemcpyAsync(device[0], host[0], bytes[0], cudaMemcpyHostToDevice, queues[0]);
        cudaMemcpyAsync(host[1], device[1], bytes[1], cudaMemcpyDeviceToHost, queues[1]);
        cudaDeviceSynchronize();
        each = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess)
        return std::fprintf(stderr, "%s\n", cudaGetErrorString(error)), 1;
    std::sort(seconds, seconds + 5);
    std::printf("%.6f\n", seconds[2]);
}
