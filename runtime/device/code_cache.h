// Keeps code that was compiled at run time on disk. Nothing depends on it: an entry that cannot be
// read, written or trusted is compiled again.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace brook::runtime {

class CodeCache {
public:
    /// An empty path turns it off.
    CodeCache(std::filesystem::path folder, uintmax_t mostBytes)
        : folder_(std::move(folder)), mostBytes_(mostBytes) {}

    /// The one that the environment names.
    static const CodeCache& shared();

    /// The key holds all that the code depends on: source, options, compiler and device.
    std::optional<std::string> find(std::string_view key) const;
    /// Then removes the entries that were used longest ago, until the rest fit.
    void store(std::string_view key, std::string_view code) const;

private:
    bool isTrusted() const;
    std::filesystem::path pathOf(std::string_view key) const;
    void trim() const;

    std::filesystem::path folder_;
    uintmax_t mostBytes_;
};

} // namespace brook::runtime
