#include "device/code_cache.h"

#include <gtest/gtest.h>

#include <csignal>
#include <fstream>
#include <sys/resource.h>
#include <sys/wait.h>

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

TEST_F(Cache, MakesEachMissingFolderForItsOwnerAlone) {
    CodeCache(folder / ".cache/brook", 2500).store("key", "code");
    EXPECT_EQ(fs::status(folder / ".cache").permissions(), fs::perms::owner_all);
    EXPECT_EQ(fs::status(folder / ".cache/brook").permissions(), fs::perms::owner_all);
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

TEST_F(Cache, IgnoresAnEntryWithAnyByteChanged) {
    cache.store("key", "code");
    const fs::path entry = files().at(0);
    for (uintmax_t at = 0; at < fs::file_size(entry); ++at) {
        std::fstream(entry, std::ios::in | std::ios::out)
            .seekp(static_cast<std::streamoff>(at))
            .put('#');
        EXPECT_EQ(cache.find("key"), std::nullopt);
        cache.store("key", "code");
        EXPECT_EQ(cache.find("key"), "code");
    }
}

TEST_F(Cache, SixteenProcessesSeeWholeEntriesOrNone) {
    const CodeCache empty(folder / "new/cache", 16 << 20); // With room for all their drafts.
    const std::string code(100'000, 'c');
    for (int process = 0; process < 16; ++process) {
        if (fork() != 0) continue;
        bool isRight = true;
        for (int turn = 0; turn < 20; ++turn) {
            empty.store(std::to_string(turn % 4), code);
            isRight &= empty.find(std::to_string(turn % 4)) == code;
        }
        _exit(isRight ? 0 : 1);
    }
    for (int status = 0; wait(&status) > 0;) EXPECT_EQ(status, 0);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder / "new/cache"), {}), 4);
}

TEST_F(Cache, AFullDiskLeavesTheOldEntryAndNoOtherFile) {
    cache.store("key", "old");
    const auto storeWithNoRoom = [&] {
        const rlimit room{100, 100};
        std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &room);
        cache.store("key", std::string(1000, 'c'));
        _exit(0);
    };
    EXPECT_EXIT(storeWithNoRoom(), testing::ExitedWithCode(0), "");
    EXPECT_EQ(cache.find("key"), "old");
    EXPECT_EQ(files().size(), 1);
}

TEST_F(Cache, AReadOnlyFolderIsStillRead) {
    const auto useAsItsOwner = [&] {
        constexpr uid_t nobody = 65534; // Root may write anywhere.
        if (geteuid() == 0 && (chown(folder.c_str(), nobody, nobody) != 0 || setuid(nobody) != 0))
            _exit(2);
        cache.store("key", "old");
        fs::permissions(folder, fs::perms::owner_write, fs::perm_options::remove);
        cache.store("key", "new");
        const bool isKept = cache.find("key") == "old";
        fs::permissions(folder, fs::perms::owner_all);
        _exit(isKept ? 0 : 1);
    };
    EXPECT_EXIT(useAsItsOwner(), testing::ExitedWithCode(0), "");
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
