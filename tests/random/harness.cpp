// Runs each case of a generated program on several shapes, in Brook and in plain C++.
#include "arguments.h"
#include "rules.h"
#include "values.h"

#include <cstdio>
#include <cstring>
#include <deque>
#include <iterator>
#include <sstream>

namespace plain {
namespace {

using Bytes = std::vector<std::byte>;

size_t countOf(const Place& extents) {
    return size_t{1} * extents[0] * extents[1] * extents[2] * extents[3];
}

template <typename Visit>
void forEachPlace(const Place& first, const Place& end, const Visit& visit) {
    Place at{};
    for (at[3] = first[3]; at[3] < end[3]; ++at[3])
        for (at[2] = first[2]; at[2] < end[2]; ++at[2])
            for (at[1] = first[1]; at[1] < end[1]; ++at[1])
                for (at[0] = first[0]; at[0] < end[0]; ++at[0]) visit(at);
}

template <typename Operation> Place zip(Place one, const Place& other, Operation operation) {
    for (int axis = 0; axis < 4; ++axis) one[axis] = operation(one[axis], other[axis]);
    return one;
}

brook::Shape shapeOf(int rank, const Place& place) {
    const std::vector<int> slowestFirst(place.rend() - rank, place.rend());
    return brook::Shape::fromSlowest(rank, slowestFirst.data());
}

/// A parameter's elements, which are a box within those of a whole stream.
struct Array {
    std::string role;
    int rank = 0;
    Layout layout;
    Place extents{1, 1, 1, 1};
    Place first{};
    Place whole{1, 1, 1, 1};
    Bytes bytes{};
    brook::stream stream{};

    std::byte* at(const Place& place) {
        size_t index = 0;
        for (int axis = 3; axis >= 0; --axis)
            index = index * whole[axis] + first[axis] + place[axis];
        return &bytes[index * layout.size];
    }
};

class Trial final : public Position {
public:
    Trial(const Case& given, int number)
        : case_(given), random_(static_cast<uint32_t>(given.seed) * uint64_t{8} + number),
          isPlain_(number == 2), extents_(extentsFor(number)) {
        std::istringstream list(given.parameters);
        for (std::string text; std::getline(list, text, ';');) {
            std::istringstream words(text);
            std::string role;
            int rank = 0;
            words >> role >> rank;
            arrays_.push_back(
                {role, rank, Layout({std::istream_iterator<std::string>(words), {}})});
            chooseShape(arrays_.back());
            fill(arrays_.back());
        }
    }

    /// Empty if all is the same.
    std::string run() {
        Place first{};
        Place end = extents_;
        const bool hasGroups = case_.groupSize[0] > 0;
        arguments_.isNarrowed =
            !case_.join && !hasGroups && arrays_.back().role != "packed" && chance(15);
        for (int axis = 0; axis < 4 && arguments_.isNarrowed; ++axis) {
            first[axis] = between(0, (end[axis] - 1) / 2);
            end[axis] = between((end[axis] + 2) / 2, end[axis]);
            arguments_.offset[axis] = first[axis];
            arguments_.size[axis] = end[axis] - first[axis];
        }
        case_.launch(arguments_);
        if (case_.join)
            reduce(arrays_.back());
        else if (hasGroups)
            evaluateGroups();
        else
            forEachPlace(first, end, [&](const Place& place) { evaluateAt(place); });
        if (arrays_.back().role == "packed" &&
            !takePushed(arrays_.back(), arguments_.streams[arrays_.size() - 1]))
            return "the packed stream has the wrong size";
        for (size_t index = 0; index < arrays_.size(); ++index)
            if (std::string found = differenceIn(arrays_[index]); !found.empty())
                return "p" + std::to_string(index) + found;
        return {};
    }

private:
    int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
    bool chance(int percent) { return !isPlain_ && between(0, 99) < percent; }

    /// Tiny; odd; and with aligned rows. A few are large enough for whole tiles of a GPU.
    Place extentsFor(int number) {
        Place extents{1, 1, 1, 1};
        for (int axis = 0; axis < case_.rank; ++axis) extents[axis] = between(1, axis > 1 ? 2 : 7);
        if (number > 0) extents[0] = isPlain_ ? 16 * between(1, 5) : between(9, 70);
        if (number > 0 && case_.rank == 2)
            extents[1] = isPlain_ ? 8 * between(1, 4) : between(2, 21);
        if (number > 0 && case_.rank == 1) extents[0] *= between(1, 12);
        if (case_.join && number > 0 && between(0, 9) == 0)
            extents[between(0, case_.rank - 1)] *= 24;
        else if (number > 0 && case_.rank == 2 && between(0, 29) == 0)
            extents = {extents[0] + 256, extents[1] + 128, 1, 1};
        return extents;
    }

    void chooseShape(Array& array) {
        if (array.role == "constant" || array.role == "count") return;
        // A reduction runs over its largest input, so that one keeps the shape.
        const bool mayDiffer =
            array.rank > 0 || (array.role == "input" && (!case_.join || hasInput_));
        const bool differs = mayDiffer && chance(array.rank > 0 ? 50 : 15);
        hasInput_ |= array.role == "input";
        if (array.rank == 0) array.rank = case_.rank;
        const bool isDomain = chance(25);
        for (int axis = 0; axis < array.rank; ++axis) {
            int& extent = array.extents[axis] = extents_[axis];
            if (differs && array.role == "input")
                extent = !case_.join && chance(30) ? extent * between(2, 3) : divisorOf(extent);
            else if (differs)
                extent = between(0, 3) == 0 ? 1 : between(1, case_.join ? extent : extent + 9);
            if (array.role == "result") extent = divisorOf(extent);
            array.first[axis] = isDomain ? between(0, 3) : 0;
            array.whole[axis] = array.first[axis] + extent + (isDomain ? between(0, 2) : 0);
        }
    }

    int divisorOf(int extent) {
        int divisor = std::array{1, 1, extent, between(1, extent)}[between(0, 3)];
        while (extent % divisor != 0) --divisor;
        return divisor;
    }

    void fill(Array& array) {
        const Layout& layout = array.layout;
        const int percentOfEdges = std::array{0, 3, 30}[between(0, 2)];
        array.bytes.resize(countOf(array.whole) * layout.size);
        for (size_t start = 0; start < array.bytes.size(); start += layout.size)
            for (const Field& field : layout.fields)
                field.randomise(&array.bytes[start], random_, percentOfEdges);
        if (array.role == "count")
            own<int>(static_cast<int>(arrays_.size()) - 1, 0) = between(-1, 18);
        arguments_.constants[arrays_.size() - 1] = array.bytes.data();
        if (array.rank == 0) return;
        array.stream = brook::BasicStream(
            shapeOf(array.rank, array.whole),
            {layout.size, layout.name.empty() ? nullptr : layout.name.c_str(), nullptr});
        array.stream.read(array.bytes.data());
        arguments_.streams[arrays_.size() - 1] =
            array.stream.domain(shapeOf(array.rank, array.first),
                                shapeOf(array.rank, zip(array.first, array.extents, std::plus())));
    }

    Place indexIn(int parameter) const override {
        return zip(zip(position, arrays_[parameter].extents, std::multiplies()), extents_,
                   std::divides());
    }

    void* address(int parameter, int number, Place place, bool clamps) override {
        Array& array = arrays_[parameter];
        const Place inside = zip(place, array.extents, clamped);
        const size_t offset = array.layout.fields[number].offset;
        if (array.role == "result") return &partial_[offset];
        std::byte* const field =
            clamps || inside == place ? array.at(inside) + offset : partial_.data();
        // A rehearsal writes to a copy.
        if (!isRehearsal_) return field;
        return std::memmove(partial_.data(), field, array.layout.fields[number].size);
    }

    void evaluateAt(const Place& place) {
        position = place;
        pushCount = 0;
        case_.evaluate(*this);
    }

    void evaluateGroups() {
        const auto [width, height] = case_.groupSize;
        group.size = width * height;
        std::map<std::pair<int, int>, std::map<int, Place>> groups;
        int number = 0;
        forEachPlace({}, extents_, [&](const Place& at) {
            if (height > 1)
                groups[{at[1] / height, at[0] / width}][at[1] % height * width + at[0] % width] =
                    at;
            else
                groups[{0, number / width}][number % width] = at;
            ++number;
        });
        for (const auto& [corner, places] : groups) {
            group.members.clear();
            for (const auto& [member, place] : places) group.members.push_back(member);
            for (int run = 0; run <= Group::mostCollectives; ++run) {
                isRehearsal_ = run < Group::mostCollectives;
                group.startRun();
                for (const auto& [member, place] : places) {
                    group.member = member;
                    evaluateAt(place);
                }
            }
        }
    }

    /// In pairs, level by level.
    void reduce(Array& result) {
        const Place block = zip(extents_, result.extents, std::divides());
        forEachPlace({}, result.extents, [&](const Place& target) {
            const Place corner = zip(target, block, std::multiplies());
            std::vector<decltype(partial_)> values;
            forEachPlace(corner, zip(corner, block, std::plus()), [&](const Place& place) {
                evaluateAt(place);
                values.push_back(partial_);
            });
            for (size_t distance = 1; distance < values.size(); distance *= 2) {
                for (size_t left = 0; left + distance < values.size(); left += 2 * distance) {
                    partial_ = values[left];
                    rightValue = values[left + distance].data();
                    case_.join(*this);
                    values[left] = partial_;
                }
            }
            std::memcpy(result.at(target), values[0].data(), result.layout.size);
        });
    }

    /// The stream that took the place of the one that the call was given, without its padding.
    bool takePushed(Array& array, const brook::stream& packed) const {
        const size_t count = pushed.size() / array.layout.size;
        const size_t row = case_.rank > 1 ? extents_[0] : 1;
        if (packed.size() != (count + row - 1) / row * row) return false;
        array.stream = packed;
        array.bytes.resize(packed.size() * array.layout.size);
        if (count > 0) packed.write(array.bytes.data());
        std::ranges::copy(pushed, array.bytes.begin());
        return true;
    }

    /// Also around a domain, and in what the kernel only reads.
    std::string differenceIn(const Array& array) const {
        if (array.rank == 0 || array.bytes.empty()) return {};
        Bytes found(array.bytes.size());
        array.stream.write(found.data());
        for (size_t start = 0; found != array.bytes && start < found.size();
             start += array.layout.size) {
            for (const Field& field : array.layout.fields) {
                if (field.isSame(&found[start], &array.bytes[start])) continue;
                std::ostringstream text;
                text << " has " << field.hexOf(&found[start]) << " and not "
                     << field.hexOf(&array.bytes[start]) << " at byte " << field.offset
                     << " of element " << start / array.layout.size << ", in a call over "
                     << extents_[0] << " x " << extents_[1] << " x " << extents_[2] << " x "
                     << extents_[3];
                return text.str();
            }
        }
        return {};
    }

    const Case& case_;
    Random random_;
    bool isPlain_; ///< It has no domains and no resizing, which suits the fastest variants.
    Place extents_;
    bool hasInput_ = false;
    bool isRehearsal_ = false;
    std::deque<Array> arrays_; ///< They stay in place, as `arguments_` points into them.
    Arguments arguments_;
    alignas(8) std::array<std::byte, 32> partial_{};
};

std::string failureOf(const Case& given) try {
    for (int number = 0; number < 3; ++number)
        if (std::string failure = Trial(given, number).run(); !failure.empty()) return failure;
    return {};
} catch (const std::exception& error) {
    return error.what();
}

} // namespace
} // namespace plain

int main() {
    brook::throwOnError();
    for (const plain::Case* each = plain::cases; each->launch; ++each) {
        const std::string seed = std::to_string(each->seed);
        std::printf("%s starts\n", seed.c_str());
        std::fflush(stdout);
        if (const std::string failure = plain::failureOf(*each); !failure.empty())
            std::printf("%s differs: %s\n", seed.c_str(), failure.c_str());
    }
    std::puts("done");
}
