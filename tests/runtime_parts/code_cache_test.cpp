#include "code_cache.h"

#include <gtest/gtest.h>

#include <fstream>

namespace brook::runtime {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
protected:
    ~Cache() override { fs::remove_all(folder); }

    std::vector<fs::path> files() const { return {fs::directory_iterator(folder), {}}; }

    std::string pattern = fs::temp_directory_path() / "brook-XXXXXX";
    const fs::path folder = mkdtemp(pattern.data());
    const CodeCache cache{folder, 2500};
};

TEST_F(Cache, FindsCodeByItsWholeKey) {
    const std::string code("a\0\nb", 4);
    cache.store("source\ndevice 1", code);
    EXPECT_EQ(CodeCache(folder, 0).find("source\ndevice 1"), code);
    EXPECT_EQ(cache.find("source\ndevice 2"), std::nullopt);
    EXPECT_EQ(files().size(), 1);
}

TEST_F(Cache, IgnoresAnEntryThatWasCutShort) {
    cache.store("key", "code");
    const fs::path entry = files().at(0);
    for (uintmax_t size = fs::file_size(entry); size-- > 0;) {
        fs::resize_file(entry, size);
        EXPECT_EQ(cache.find("key"), std::nullopt) << size;
    }
    cache.store("key", "code");
    EXPECT_EQ(cache.find("key"), "code");
}

TEST_F(Cache, DropsWhatWasUsedLongestAgoAndNoOtherFile) {
    const std::string code(1000, 'c');
    std::ofstream(folder / "notes.txt") << code << code << code;
    cache.store("used", code);
    cache.store("unused", code);
    for (const fs::path& file : files())
        fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(1));
    cache.find("used");
    cache.store("new", code);
    EXPECT_EQ(cache.find("used"), code);
    EXPECT_EQ(cache.find("new"), code);
    EXPECT_EQ(cache.find("unused"), std::nullopt);
    EXPECT_TRUE(fs::exists(folder / "notes.txt"));
}

TEST_F(Cache, DoesNotTrustAFolderThatOthersCanWrite) {
    cache.store("key", "code");
    fs::permissions(folder, fs::perms::others_write, fs::perm_options::add);
    EXPECT_EQ(cache.find("key"), std::nullopt);
}

} // namespace
} // namespace brook::runtime
