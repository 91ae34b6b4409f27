// streamGatherOp and streamScatterOp. The host moves the elements, and the device applies the op.
#include "api/library/library.h"
#include "compat/brookgpu/numbers.h"

#include <brook/brookgpu/functions.h>

#include <cmath>
#include <cstring>

namespace brook::runtime {
namespace {

using Bytes = std::vector<std::byte>;
using Offsets = std::vector<int64_t>;

/// The element of `from` that each index names.
Offsets offsetsOf(const View& to, const View& index, const View& from) {
    from.cell->error.requireSound();
    if (index.count() != to.count())
        throw Failure(concat("the indices have shape ", describe(index.shape()),
                             ", unlike the destination's ", describe(to.shape())));
    if (!from.type().matches(to.type()))
        throw Failure(
            concat("the source holds ", from.type().describe(), ", unlike the destination"));
    const Numbers numbers(index);
    Offsets offsets(index.count());
    for (size_t element = 0; element < offsets.size(); ++element) {
        for (size_t component = std::min<size_t>(numbers.components, from.rank); component-- > 0;) {
            const double coordinate =
                std::floor(numbers.values[element * numbers.components + component] + 0.5);
            if (!(coordinate >= 0 && coordinate < from.extents[component]))
                throw Failure(concat("index ", element, " is outside the source's shape ",
                                     describe(from.shape())));
            offsets[element] =
                offsets[element] * from.extents[component] + static_cast<int64_t>(coordinate);
        }
    }
    return offsets;
}

Bytes gathered(const Bytes& elements, const Offsets& offsets, size_t size) {
    Bytes result(offsets.size() * size);
    for (size_t index = 0; index < offsets.size(); ++index)
        std::memcpy(&result[index * size], &elements[offsets[index] * size], size);
    return result;
}

void scatter(const Bytes& values, const Offsets& offsets, size_t size, Bytes& elements) {
    for (size_t index = 0; index < offsets.size(); ++index)
        std::memcpy(&elements[offsets[index] * size], &values[index * size], size);
}

View uploaded(const Bytes& bytes, const View& like, int rank, const Extents& extents) {
    View view = View::scratch(like.device(), rank, extents, like.type());
    view.copyFromHost(bytes.data());
    return view;
}

/// The positions whose source element has been named n times before, for each n.
std::vector<Offsets> roundsOf(const Offsets& offsets, int64_t sourceCount) {
    std::vector<Offsets> rounds;
    std::vector<size_t> uses(sourceCount);
    for (int64_t position = 0; position < std::ssize(offsets); ++position) {
        const size_t round = uses[offsets[position]]++;
        if (round == rounds.size()) rounds.emplace_back();
        rounds[round].push_back(position);
    }
    return rounds;
}

} // namespace
} // namespace brook::runtime

void brook::detail::scatterOp(const stream& to, const stream& index, const stream& from,
                              Step step) {
    using namespace runtime;
    operate(to, "streamScatterOp", BR_ERROR_KERNEL, [&](const View& destination) {
        const View& source = usableView(from);
        const Bytes values =
            gathered(source.contents(), offsetsOf(destination, usableView(index), source),
                     source.cell->elementBytes);
        Kernel::calledBy(step)(
            streamOf(uploaded(values, source, destination.rank, destination.extents)), to);
    });
}

void brook::detail::gatherOp(const stream& to, const stream& index, const stream& from, Step step) {
    using namespace runtime;
    const auto run = [&] {
        const View& destination = usableView(to);
        const View& source = usableView(from);
        const size_t size = source.cell->elementBytes;
        const Offsets offsets = offsetsOf(destination, usableView(index), source);
        const Kernel op = Kernel::calledBy(step);
        Bytes elements = source.contents();
        Bytes fetched(offsets.size() * size);
        for (const Offsets& positions : roundsOf(offsets, source.count())) {
            Offsets named;
            for (const int64_t position : positions) named.push_back(offsets[position]);
            const Bytes values = gathered(elements, named, size);
            scatter(values, positions, size, fetched);
            const View stepped =
                uploaded(values, source, 1, {static_cast<int32_t>(named.size()), 1, 1, 1});
            op(streamOf(stepped), streamOf(stepped));
            scatter(stepped.contents(), named, size, elements);
        }
        source.copyFromHost(elements.data());
        destination.copyFromHost(fetched.data());
    };
    attempt("streamGatherOp", BR_ERROR_KERNEL, run, [&](const Failure& failure) {
        spoil(to, failure);
        spoil(from, failure); // The op updates it.
    });
}
