// Decides how a doubtful group runs: as it is, as two shorter groups, or call by call. A model
// of the costs chooses, and the times of real calls must confirm it.
#pragma once

#include "graph/executor.h"
#include "graph/wiring.h"
#include "kernel/tuning/race.h"

namespace brook::runtime::graph {

/// For the groups of one recipe.
class Choice {
public:
    /// Unless it is negative, the member that should be stored first.
    int cut = -1;
    const char* whyNever = nullptr;

    /// After a group has run, which shows that its code is there.
    void noteRun() { hasRun_ = true; }
    /// Whether the next group should be timed.
    bool isRacing() const;
    bool isTurnOfGroup() const { return race_ && race_->isChallengersTurn(); }
    /// With no time, the model's choice stands.
    void addTime(bool wasGroup, std::optional<double> seconds);

private:
    bool hasRun_ = false;
    bool isSettled_ = false;
    std::optional<Race> race_;
};

/// It needs the graph's lock.
class Choices {
public:
    explicit Choices(const Executor& executor) : executor_(executor) {}

    /// Takes a doubtful group.
    std::shared_ptr<Choice> find(const Group& group);

private:
    const Executor& executor_;
    std::map<Recipe, std::shared_ptr<Choice>> known_;
};

} // namespace brook::runtime::graph
