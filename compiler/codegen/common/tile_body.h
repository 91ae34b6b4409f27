// Runs a kernel's body at several nearby positions together, so that they can share loads. They go
// through joint loops in step, and through the stretches between one after another.
#pragma once

#include "analysis/accesses.h"
#include "codegen/common/binder.h"
#include "passes/copier.h"

namespace brook::codegen {

/// A position, from the origin of its tile.
struct Point {
    int x = 0;
    int y = 0;
    int z = 0;
};

/// What these instructions' affine gathers read at all the points, in terms of the origin.
std::set<analysis::AffineAccess> affineAccessesOf(const analysis::Accesses& accesses,
                                                  std::span<const ir::Instruction> instructions,
                                                  std::span<const Point> points);

/// Whether the next position along z reads some of the same elements.
bool sharesPlanes(const std::set<analysis::AffineAccess>& accesses);

/// Why a kernel cannot run in tiles, or null. Tiles may run at positions that a call leaves out.
const ir::Instruction* obstacleToTiles(const analysis::Accesses& accesses);

/// A simplified kernel's accesses. If only its tests of the position against a size are such an
/// obstacle, they are left out, and a call must meet the assumptions that come second.
std::pair<std::shared_ptr<const analysis::Accesses>, std::vector<module::Assumption>>
accessesForTiles(const ir::Kernel& kernel, bool floatsMayBeWhole = true);

/// What a tile repeats for each of its points.
struct PointCost {
    explicit PointCost(const analysis::Accesses& accesses);

    size_t instructions = 0;
    size_t carriedWords = 0; ///< Registers that stay live through loops, or hold arrays.
};

/// How many 32-bit registers an element takes.
size_t wordsOf(const ir::Element& element);

class TileBody {
public:
    virtual ~TileBody() = default;

protected:
    using Stretch = std::span<const ir::Instruction>;
    using Iteration = std::function<void(ir::Value iteration)>;

    TileBody(Binder& binder, const analysis::Accesses& accesses, std::vector<Point> points);

    void moveTo(const Coordinates& origin);
    /// Moves there, and gives what each point writes.
    std::vector<ParameterValues> run(const Coordinates& origin);

    /// These two must fill `inputs_` for what the stretch reads, and may add to `loaded_`.
    virtual void preload(Stretch stretch) = 0;
    /// Comes just before one point runs the stretch, which keeps fewer values live.
    virtual void preloadFor(Point /*point*/, Stretch /*stretch*/) {}
    /// For an access that is not in `loaded_`.
    virtual ir::Values gather(const analysis::AffineAccess& access) {
        return binder_.gather(access.parameter, subscriptsOf(access));
    }
    /// The instruction's results, if the tile has a cheaper way to them.
    virtual std::optional<ir::Values> shortcut(Point /*point*/, const ir::Instruction& /*original*/,
                                               const ir::Values& /*operands*/) {
        return std::nullopt;
    }
    virtual void runLoop(const ir::Instruction& loop, ir::Value iterations, const Iteration& body);

    /// The `<>` streams that a stretch reads.
    std::set<int> inputsOf(Stretch stretch) const;
    Coordinates positionOf(Point point);
    /// `given` takes the place of the origin and of the current iterations.
    ir::Values subscriptsOf(const analysis::AffineAccess& access,
                            const std::map<analysis::Atom, ir::Value>& given = {});
    /// The same where x is known to lie in [0, rowEndOf), so that no border changes it.
    ir::Values subscriptsInsideRow(analysis::AffineAccess access);
    ir::Value rowEndOf(const analysis::AffineAccess& access);
    ir::Value valueOf(const analysis::Polynomial& polynomial,
                      const std::map<analysis::Atom, ir::Value>& given = {});
    /// Computes an invariant afresh, since its definition in the body may be out of scope or come
    /// later.
    ir::Value invariant(ir::Value original);

    Binder& binder_;
    ir::Builder& b_;
    const analysis::Accesses& accesses_;
    const std::vector<Point> points_;
    std::vector<ParameterValues> inputs_;                 ///< By point.
    std::map<analysis::AffineAccess, ir::Values> loaded_; ///< For the next stretch.

private:
    void runBlock(Stretch block);
    void runStretch(Stretch stretch);
    void runJointLoop(const ir::Instruction& loop, const analysis::CountedLoop& count);
    std::optional<ir::Values> bind(size_t point, const ir::Instruction& instruction,
                                   const ir::Values& operands);
    std::optional<ir::Values> bindAnywhere(const ir::Instruction& instruction,
                                           const ir::Values& operands);

    std::vector<passes::Copier> copiers_; ///< By point.
    std::vector<ParameterValues> outputs_;
    std::map<analysis::Atom, ir::Value> atoms_;
};

} // namespace brook::codegen
