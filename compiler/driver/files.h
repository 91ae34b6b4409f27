// Reading sources, and writing outputs so that a failure leaves the old ones whole. All of these
// throw std::runtime_error, which names the file and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace brook::driver {

using Path = std::filesystem::path;

/// The folder that holds bin, include and lib.
Path installation();

std::string readFile(const Path& path);

/// New files, which take their places together or not at all.
class Outputs {
public:
    Outputs() = default;
    Outputs(const Outputs&) = delete;
    Outputs& operator=(const Outputs&) = delete;
    ~Outputs();

    /// An empty file that is to become `path`.
    Path reserve(const Path& path);
    void add(const Path& path, std::string_view text);
    void commit();

private:
    struct Pending {
        Path draft;
        Path path;
    };

    std::vector<Pending> pending_;
};

class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const Path& path() const { return path_; }

private:
    Path path_;
};

} // namespace brook::driver
