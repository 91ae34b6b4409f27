#include <brook/files.h>

#include "../shapes.h"
#include "npy.h"
#include "npy_header.h"
#include "picture.h"
#include "support/text.h"

#include <algorithm>

namespace brook::algorithms {
namespace {

std::string nameOf(FileName path) {
    if (!path.text) refuse("the file's name is null");
    return path.text;
}

/// The two may differ in leading extents of 1.
stream partOf(In whole, Chunk chunk) {
    const auto withRank = [&](std::vector<int64_t>& numbers, int64_t padding) {
        std::ranges::reverse(numbers);
        numbers.resize(whole.shape().rank(), padding);
        std::ranges::reverse(numbers);
        return shapeOf(numbers);
    };
    return domainOf(whole, withRank(chunk.first, 0), withRank(chunk.end, 1));
}

/// The file's first bytes tell its format, whatever its name is. `accept` may make `to`.
void readInto(Out to, const InputFile& file, const module::Type* wanted, int planes,
              const Accept& accept) {
    if (file.startsWith(npySignature))
        return readNpy(file, wanted, accept, [&](const Chunk& chunk, const Bytes& elements) {
            upload(elements.data(), partOf(to, chunk));
        });
    if (file.startsWith("PK\3\4"))
        file.fail("it is a ZIP archive, as .npz files are; unzip it, and load a .npy file from it");
    const bool isPng = file.startsWith(pngSignature);
    if (!isPng && !file.startsWith(jpegSignature)) file.fail("it is no .npy, PNG or JPEG file");
    const HostStream pixels =
        pixelsOf(file, isPng ? readPng(file) : readJpeg(file), wanted, planes);
    accept(pixels);
    upload(pixels.bytes.data(), to);
}

std::span<const int64_t> withoutLeadingOnes(std::span<const int64_t> extents) {
    while (!extents.empty() && extents.front() == 1) extents = extents.subspan(1);
    return extents;
}

std::string endingOf(const std::string& name) {
    std::string ending = std::filesystem::path(name).extension();
    for (char& letter : ending)
        if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    return ending;
}

} // namespace

void save(FileName path, In from, int quality) {
    const auto write = [&] {
        const std::string name = nameOf(path);
        const std::string ending = endingOf(name);
        if (ending != ".npy" && ending != ".png" && ending != ".jpg" && ending != ".jpeg")
            refuse(concat("the name '", name, "' must end in .npy, .png, .jpg or .jpeg"));
        HostStream contents{layoutOf(typeOf(from)), extentsOf(from.shape()), {}};
        const auto bytesOf = [&](In part) {
            Bytes elements(part.size() * contents.type.size);
            download(part, elements.data());
            return elements;
        };
        if (ending != ".npy") contents.bytes = bytesOf(from);

        OutputFile file(name);
        if (ending == ".npy")
            writeNpy(file, contents.type, contents.extents,
                     [&](const Chunk& chunk) { return bytesOf(partOf(from, chunk)); });
        else if (ending == ".png")
            writePng(file, pictureOf(file, contents, 2));
        else
            writeJpeg(file, pictureOf(file, contents, 1), quality);
        file.commit();
    };
    perform("save", {}, write, BR_ERROR_WRITE);
}

void load(FileName path, Out to) {
    const auto read = [&] {
        const module::Type type = layoutOf(typeOf(to));
        const std::vector<int64_t> extents = extentsOf(to.shape());
        const InputFile file(nameOf(path));
        const auto accept = [&](const HostStream& found) {
            if (!std::ranges::equal(withoutLeadingOnes(found.extents), withoutLeadingOnes(extents)))
                file.fail(concat("it has the shape <", join(found.extents, ", "),
                                 ">, but the stream has ", describeShape(to.shape())));
            discardValues(to);
        };
        readInto(to, file, &type, planesOf(type, extents), accept);
    };
    perform("load", {&to}, read, BR_ERROR_READ);
}

} // namespace brook::algorithms

namespace brook {

BasicStream detail::loadStream(FileName path, const ElementType* type) {
    using namespace algorithms;
    const auto read = [&] {
        const std::optional<module::Type> wanted =
            type ? std::optional(layoutOf(*type)) : std::nullopt;
        const InputFile file(nameOf(path));
        BasicStream result;
        const auto accept = [&](const HostStream& found) {
            if (found.extents.size() > Shape::MaxRank)
                file.fail(concat("it has ", found.extents.size(),
                                 " dimensions, and a stream has at most ", int{Shape::MaxRank}));
            if (std::ranges::max(found.extents) > INT32_MAX)
                file.fail(concat("a stream's extents are at most ", INT32_MAX, ", not ",
                                 std::ranges::max(found.extents)));
            const ElementType own{found.type.size, found.type.name.c_str(), nullptr};
            result = scratchOnCurrentDevice(shapeOf(found.extents), type ? *type : own);
        };
        readInto(result, file, wanted ? &*wanted : nullptr, 0, accept);
        return result;
    };
    return produce("load", read, BR_ERROR_READ);
}

} // namespace brook
