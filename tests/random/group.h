// The functions of groups in plain C++. Members run one after another, so the whole group is
// rehearsed once for each such call. Each run gets what the members gave in the run before, and
// so gets one more call right.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <utility>
#include <vector>

namespace plain {

class Group {
public:
    static constexpr int mostCollectives = 4;

    /// A member's number counts the cells of a whole box, also where the box is cut short.
    std::vector<int> members;
    int size = 0;
    int member = 0;

    void startRun() { earlier_ = std::exchange(given_, {}); }

    // `site` tells the calls in a kernel, and their lanes, apart.
    template <typename T, typename Join> T total(int site, T own, T identity, Join join) {
        return joinedUpTo(size, site, own, identity, join);
    }
    template <typename T, typename Join> T prefix(int site, T own, T identity, Join join) {
        return joinedUpTo(member, site, own, identity, join);
    }
    template <typename T> T shuffle(int site, T own, int other) {
        give(site, own);
        return valueOf<T>(site, members[std::clamp(other, 0, static_cast<int>(members.size()) - 1)],
                          0);
    }
    /// Each member writes its element of a shared array, and reads another after a barrier.
    template <typename T> T shared(int site, T own, int index) {
        give(site, own);
        return valueOf<T>(site, std::clamp(index, 0, size - 1), 0);
    }

private:
    template <typename T> void give(int site, T own) {
        std::memcpy(&given_[{site, member}], &own, sizeof own);
    }

    template <typename T> T valueOf(int site, int other, T ifSkipped) const {
        const auto found = earlier_.find({site, other});
        if (found != earlier_.end()) std::memcpy(&ifSkipped, &found->second, sizeof ifSkipped);
        return ifSkipped;
    }

    template <typename T, typename Join>
    T joinedUpTo(int end, int site, T own, T identity, Join join) {
        give(site, own);
        T result = identity;
        for (int other = 0; other < end; ++other)
            result = join(result, valueOf(site, other, identity));
        return result;
    }

    std::map<std::pair<int, int>, uint64_t> given_; ///< By site and member.
    std::map<std::pair<int, int>, uint64_t> earlier_;
};

} // namespace plain
