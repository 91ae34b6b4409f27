// What CUDA programmers would use in place of kernels.br. Work starts on the default stream.
#pragma once

#include <memory>
#include <vector>

namespace peer {

bool hasDevice();
void wait();

/// Floats on the device.
class Array {
public:
    explicit Array(size_t count);
    explicit Array(const std::vector<float>& values);

    float* data() const { return data_.get(); }
    size_t size() const { return size_; }
    std::vector<float> contents() const;

private:
    std::shared_ptr<float> data_;
    size_t size_;
};

void cubSaxpy(float a, const Array& x, const Array& y, const Array& result);
void cubSum(const Array& values, const Array& total);

} // namespace peer
