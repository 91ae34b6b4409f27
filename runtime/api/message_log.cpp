#include "api/message_log.h"

#include "ir/message.h"
#include "support/text.h"

#include <algorithm>
#include <cstdio>

namespace brook::runtime {
namespace {

namespace log = ir::log;
using Words = std::span<const uint64_t>;

constexpr int wordsForRecords = 1 << 20;

size_t valueCountOf(const ir::Message& message) {
    return std::ranges::count_if(
        message.pieces, [](const ir::Message::Piece& piece) { return piece.type.has_value(); });
}

// The front end has checked that the text is one conversion that suits the type.
void printValue(std::string conversion, ir::Constant value) {
    const char letter = conversion.back();
    if (isFloat(value.type)) {
        std::printf(conversion.c_str(), value.asDouble());
    } else if (sizeOf(value.type) == sizeof(int) || letter == 'c') {
        std::printf(conversion.c_str(), static_cast<int>(value.bits));
    } else {
        conversion.insert(conversion.size() - 1, "ll");
        std::printf(conversion.c_str(), static_cast<long long>(value.bits));
    }
}

void printMessage(const ir::Message& message, Words values) {
    auto next = values.begin();
    for (const ir::Message::Piece& piece : message.pieces) {
        if (piece.type)
            printValue(piece.text, ir::Constant::fromBits(*piece.type, *next++));
        else
            std::fputs(piece.text.c_str(), stdout);
    }
}

} // namespace

MessageLog::MessageLog(StreamCall& call, const Space& space)
    : kernel_(call.kernel().ir), space_(space),
      headerWords_(log::firstRecord(kernel_.messages.size())) {
    const bool prints = !std::ranges::all_of(kernel_.messages, &ir::Message::isAssertion);
    words_ =
        View::scratch(call.device(), 1, {headerWords_ + (prints ? wordsForRecords : 0), 1, 1, 1},
                      {sizeof(uint64_t)});
    // No record is read before it is written, so only the header needs values.
    words_.leaveUndefined();
    std::vector<uint64_t> header(headerWords_);
    uint64_t stride = 1;
    for (int dimension = 0; dimension + 1 < ir::maxRank; ++dimension)
        header[log::firstStride + dimension] = stride *= space.end[dimension];
    words_.domain(Shape(0), Shape(headerWords_)).copyFromHost(header.data());
    const auto parameter =
        std::ranges::find(kernel_.parameters, ir::Role::Log, &ir::Parameter::role);
    call.substitute(static_cast<int>(parameter - kernel_.parameters.begin()), words_);
}

void MessageLog::print(uint64_t length) const {
    std::vector<uint64_t> words(std::min<uint64_t>(length, wordsForRecords));
    words_.domain(Shape(headerWords_), Shape(headerWords_ + std::ssize(words)))
        .copyToHost(words.data());
    std::vector<Words> records;
    for (Words rest = words; !rest.empty();) {
        const size_t size = log::wordsBeforeValues + valueCountOf(kernel_.messages.at(rest[0]));
        if (size > rest.size()) break;
        records.push_back(rest.first(size));
        rest = rest.subspan(size);
    }
    std::ranges::stable_sort(records, {}, [](Words record) { return record[1]; });
    for (const Words record : records)
        printMessage(kernel_.messages[record[0]], record.subspan(log::wordsBeforeValues));
    if (length > words.size())
        std::fprintf(stderr,
                     "brook: warning: kernel '%s' printed more than one call can hold; only %zu of "
                     "its messages are shown\n",
                     kernel_.name.c_str(), records.size());
}

void MessageLog::deliver() const {
    std::vector<uint64_t> header(headerWords_);
    words_.domain(Shape(0), Shape(headerWords_)).copyToHost(header.data());
    if (header[log::lengthWord] > 0) print(header[log::lengthWord]);

    const Words failures = Words(header).subspan(log::firstFailure);
    const auto first = std::ranges::max_element(failures);
    if (*first == 0) return;
    const ir::Message& assertion = kernel_.messages[first - failures.begin()];
    throw Failure(concat(kernel_.describe(assertion.location), ": assert(",
                         assertion.pieces[0].text, ") failed at ",
                         describePosition(space_.rank, positionIn(space_.end, ~*first))));
}

} // namespace brook::runtime
