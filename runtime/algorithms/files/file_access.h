// Files to read, and files that appear whole or not at all. Both throw where they fail.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace brook::algorithms {

using Bytes = std::vector<std::byte>;

/// A file descriptor, which it closes.
struct Descriptor {
    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    ~Descriptor();

    int number = -1;
};

class InputFile {
public:
    explicit InputFile(std::string path);

    uint64_t size() const { return size_; }
    /// Fails if the file ends before `offset + count`.
    void require(uint64_t offset, uint64_t count) const;
    Bytes read(uint64_t offset, uint64_t count) const;
    bool startsWith(std::string_view signature) const;
    /// "cannot read 'path': why".
    [[noreturn]] void fail(const std::string& why) const;

private:
    std::string path_;
    Descriptor file_;
    uint64_t size_ = 0;
};

/// The bytes go to a draft in the same folder, which `commit` renames. A pipe or a device cannot be
/// replaced, and gets them directly.
class OutputFile {
public:
    explicit OutputFile(std::string path);
    OutputFile(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::span<const std::byte> bytes);
    void commit();
    /// "cannot write 'path': why".
    [[noreturn]] void fail(const std::string& why) const;

private:
    void check(bool hasWorked) const;
    void copyPermissions() const;

    std::string path_;
    std::filesystem::path target_; ///< Where symbolic links lead.
    std::filesystem::path draft_;  ///< Empty if there is none.
    Descriptor file_;
};

} // namespace brook::algorithms
