#pragma once

#include <utility>

namespace brook::frontend {

/// Gives a variable another value for as long as it lives.
template <typename T> class Setting {
public:
    Setting(T& variable, T value)
        : variable_(variable), old_(std::exchange(variable, std::move(value))) {}
    Setting(const Setting&) = delete;
    ~Setting() { variable_ = std::move(old_); }

    const T& old() const { return old_; }

private:
    T& variable_;
    T old_;
};

} // namespace brook::frontend
