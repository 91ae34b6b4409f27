// What loading and saving do to streams. tests/commands/test_files.py tests the formats.
#include "numbers.h"

#include <brook/files.h>

#include <filesystem>
#include <unistd.h>

namespace {

using testing::HasSubstr;

class Files : public testing::Test {
protected:
    void SetUp() override { create_directory(folder); }
    void TearDown() override { remove_all(folder); }

    const std::filesystem::path folder = "files-" + std::to_string(getpid());
    const std::filesystem::path array = folder / "a.npy";
    const std::string picture = folder / "a.png";
};

TEST_F(Files, EveryTypeComesBackFromAndIntoDomains) {
    for (const Type& type : types()) {
        const Case each{Shape(3, 7, 5), -1, true};
        const Numbers values = type.random(each.size(), 100);
        brook::save(array, each.make(type, values));
        const stream to = each.make(type);
        brook::load(array, to);
        EXPECT_TRUE(holds(to, values)) << type.name;
    }
}

TEST_F(Files, ANewStreamHasTheFilesShapeAndIsLikeAnyOther) {
    const brook::Stream<int> saved{2, 3};
    brook::iota(saved);
    brook::save(array, saved);
    const brook::Stream<int> loaded = brook::load<int>(array);
    EXPECT_TRUE(loaded.shape() == Shape(2, 3));
    brook::inclusiveScan(loaded, loaded);
    EXPECT_TRUE(holds(loaded, {0, 1, 3, 3, 7, 12}));
    const brook::Stream<int> higher{1, 2, 3};
    brook::load(array, higher);
    EXPECT_TRUE(holds(higher, {0, 1, 2, 3, 4, 5}));
}

TEST_F(Files, AThirdDimensionTakesAPicturesChannels) {
    brook::save(picture, Case{Shape(1, 2)}.make(typeNamed("uchar"), {0, 255}));
    const brook::Stream<float> colours{1, 2, 3};
    brook::load(picture, colours);
    EXPECT_TRUE(holds(colours, {0, 0, 0, 1, 1, 1}));
}

TEST_F(Files, QualityChoosesAJpegsSize) {
    const brook::Stream<uchar> noise{64, 64};
    brook::uniform(noise, 1);
    brook::save(folder / "coarse.jpg", noise, 10);
    brook::save(folder / "fine.jpg", noise, 100);
    EXPECT_LT(2 * file_size(folder / "coarse.jpg"), file_size(folder / "fine.jpg"));
    EXPECT_THAT(failureOf([&] { brook::save(folder / "a.jpg", noise, 0); }),
                HasSubstr("'quality' must be from 1 to 100, not 0"));
}

TEST_F(Files, AFailedLoadStaysOnItsStreamWhichIsThenNotSaved) {
    brook::save(array, brook::Stream<int>{3, 2});
    const stream to = Case{Shape(2, 3)}.make(typeNamed("int"));
    EXPECT_THAT(failureOf([&] { brook::load(array, to); }),
                HasSubstr("it has the shape <3, 2>, but the stream has <2, 3>"));
    EXPECT_NE(failureOf([&] { brook::save(folder / "b.npy", to); }), "");
    EXPECT_FALSE(exists(folder / "b.npy"));
    EXPECT_EQ(to.error(), BR_ERROR_READ);
    to.errorLog();
    EXPECT_TRUE(holds(to, Numbers(6, 77)));
}

TEST_F(Files, AFailedSaveLeavesItsStreamSound) {
    const stream from = Case{Shape(2)}.make(typeNamed("int"));
    EXPECT_NE(failureOf([&] { brook::save(folder / "missing/a.npy", from); }), "");
    EXPECT_EQ(brook::lastError(), BR_ERROR_WRITE);
    EXPECT_TRUE(holds(from, {77, 77}));
}

} // namespace
