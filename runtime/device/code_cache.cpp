// An entry is the hash of its code in decimal, a space, the length of its key, a newline, the key
// and the code. Its name is a hash of the key.
#include "device/code_cache.h"

#include "support/environment.h"
#include "support/text.h"

#include <sys/stat.h>
#include <unistd.h>
#include <vector>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace brook::runtime {
namespace {

namespace fs = std::filesystem;

/// Only files with this mark are ever removed, whatever else the folder holds.
constexpr std::string_view prefix = "brook-code-";

size_t hashOf(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

std::string headOf(std::string_view key, std::string_view code) {
    return concat(hashOf(code), ' ', key.size(), '\n', key);
}

fs::path chosenFolder() {
    if (const auto chosen = environmentIfSet(Env::BRT_CACHE_DIR)) return *chosen;
    if (const fs::path caches = environment(Env::XDG_CACHE_HOME); caches.is_absolute())
        return caches / "brook";
    const fs::path home = environment(Env::HOME);
    return home.is_absolute() ? home / ".cache/brook" : fs::path();
}

/// Makes what is missing of the path with mode 0700, as the XDG specification asks.
void makePrivateFolders(const fs::path& folder) {
    fs::path start;
    for (const fs::path& part : folder) mkdir((start /= part).c_str(), S_IRWXU);
}

} // namespace

const CodeCache& CodeCache::shared() {
    static const CodeCache& cache = *new CodeCache(chosenFolder(), uintmax_t{256} << 20);
    return cache;
}

// Whoever can write there could make us run any code.
bool CodeCache::isTrusted() const {
    struct stat status{};
    return stat(folder_.c_str(), &status) == 0 && status.st_uid == geteuid() &&
           (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

fs::path CodeCache::pathOf(std::string_view key) const {
    return folder_ / concat(prefix, hashOf(key));
}

std::optional<std::string> CodeCache::find(std::string_view key) const {
    if (!isTrusted()) return std::nullopt;
    std::ostringstream bytes;
    bytes << std::ifstream(pathOf(key), std::ios::binary).rdbuf();
    const std::string entry = std::move(bytes).str();
    const size_t start = entry.find('\n') + 1 + key.size();
    if (start > entry.size()) return std::nullopt;
    std::string code = entry.substr(start);
    if (!entry.starts_with(headOf(key, code))) return std::nullopt;
    std::error_code isReadOnly;
    fs::last_write_time(pathOf(key), fs::file_time_type::clock::now(), isReadOnly);
    return code;
}

void CodeCache::store(std::string_view key, std::string_view code) const {
    std::error_code error;
    makePrivateFolders(folder_);
    if (!isTrusted()) return;

    std::string temporary = pathOf(key).string() + ".XXXXXX";
    const int file = mkstemp(temporary.data());
    if (file < 0) return;
    const std::string entry = concat(headOf(key, code), code);
    const bool isWritten = write(file, entry.data(), entry.size()) == std::ssize(entry);
    if (close(file) == 0 && isWritten) fs::rename(temporary, pathOf(key), error);
    fs::remove(temporary, error);
    trim();
}

void CodeCache::trim() const {
    std::vector<std::tuple<fs::file_time_type, uintmax_t, fs::path>> entries;
    std::error_code error;
    for (fs::directory_iterator next(folder_, error); next != fs::directory_iterator();
         next.increment(error)) {
        if (!next->path().filename().string().starts_with(prefix)) continue;
        const uintmax_t bytes = next->file_size(error);
        if (!error) entries.emplace_back(next->last_write_time(error), bytes, next->path());
    }
    std::ranges::sort(entries, std::greater());
    uintmax_t total = 0;
    for (const auto& [time, bytes, path] : entries) {
        total += bytes;
        if (total > mostBytes_) fs::remove(path, error);
    }
}

} // namespace brook::runtime
