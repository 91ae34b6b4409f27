#include "gpu_peers.h"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>

#include <stdexcept>

namespace peer {
namespace {

void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

} // namespace

bool hasDevice() {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

void wait() { check(cudaDeviceSynchronize()); }

Array::Array(size_t count) : size_(count) {
    float* data = nullptr;
    check(cudaMalloc(&data, count * sizeof(float)));
    data_.reset(data, cudaFree);
}

Array::Array(const std::vector<float>& values) : Array(values.size()) {
    check(cudaMemcpy(data(), values.data(), size_ * sizeof(float), cudaMemcpyHostToDevice));
}

std::vector<float> Array::contents() const {
    std::vector<float> values(size_);
    check(cudaMemcpy(values.data(), data(), size_ * sizeof(float), cudaMemcpyDeviceToHost));
    return values;
}

void cubSaxpy(float a, const Array& x, const Array& y, const Array& result) {
    check(cub::DeviceTransform::Transform(
        cuda::std::make_tuple(x.data(), y.data()), result.data(), result.size(),
        [a] __device__(float left, float right) { return a * left + right; }));
}

void cubSum(const Array& values, const Array& total) {
    static const Array scratch(size_t{1} << 20);
    size_t scratchBytes = scratch.size() * sizeof(float);
    check(cub::DeviceReduce::Sum(scratch.data(), scratchBytes, values.data(), total.data(),
                                 values.size()));
}

} // namespace peer
