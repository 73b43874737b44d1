// Counts what a pass demands of its target, without generating it.
#pragma once

#include "plan/algorithms/digits.hpp"
#include "plan/cost/cost.hpp"

namespace whitecap::plan {

/// All that a tiled pass demands.
Demand demand_of(const kernels::Pass& pass, int wave);

/// The part of the count that a pass's widths, threads and cluster do not change.
class StageCounts {
 public:
  explicit StageCounts(const kernels::Pass& pass);

  /// The contiguous bytes of a tile on the input side (0) or the output side (1).
  [[nodiscard]] double run(const kernels::Pass& pass, int side) const;

  /// The few counts that say how large a tile is. They are quick to make, and most tiles need no more.
  [[nodiscard]] Demand tile_size(const kernels::Pass& pass) const;

  /// Adds the others that depend on the widths and the cluster, but not on the threads.
  void add_accesses(Demand& demand, const kernels::Pass& pass, int wave) const;

  /// The first stage's Stage::run for `pass.threads`.
  [[nodiscard]] int run_of_neighbours(const kernels::Pass& pass) const;

  /// Completes them for `pass.threads`, all but Demand::resident.
  void add_threads(Demand& demand, const kernels::Pass& pass, int wave) const;

  /// What a tile demands at least, with any threads and in a cluster of so many blocks. `whole` is the tile_size of
  /// `pass`, which has no cluster. With its accesses added, the bound is closer.
  [[nodiscard]] Demand least_demand(const Demand& whole, const kernels::Pass& pass, int cluster,
                                    const kernels::Target& target) const;

  /// Whether a stage only moves values.
  [[nodiscard]] bool copies(std::size_t stage) const { return stages_[stage].arithmetic == 0; }

 private:
  /// One set of butterflies.
  struct Work {
    std::array<double, 2> accesses{};  ///< Elements read, and written.
    std::array<bool, 2> real{};
    std::array<bool, 2> permuted{};
    int channels = 1;    ///< Of what it reads.
    double scalars = 0;  ///< The most held at once.
    double margin = 1;   ///< The registers that they are likely to take, over the fewest.
    double arithmetic = 0;
    double mapping = 0;       ///< The instructions of Maps.
    double loaded_words = 0;  ///< By Maps.
    int reduced_scalars = 0;  ///< The most that one of its reductions has for a term.
    bool tabulated = false;   ///< It multiplies by a sequence.
    double table_loads = 0;
    std::vector<Digit> table_digits;
    double instructions = 0;  ///< All but those that draw values.
    double scaling = 0;       ///< Those of them that multiply by the scale.

    // These two are for a tile that is one wide.
    std::int64_t sets = 1;
    std::int64_t exchanged_bytes = 0;  ///< Of the exchange that it reads.
  };

  static Work count(const kernels::Pass& pass, const kernels::Stage& stage, bool& real, int& channels);
  [[nodiscard]] Traffic extent(const kernels::Pass& pass, int side, double blocks) const;
  void count_accesses(Traffic& traffic, const kernels::Pass& pass, int side, int wave) const;

  std::vector<Work> stages_;
  std::array<std::vector<Stride>, 2> strides_;
  std::int64_t bypassed_values_ = 0;  ///< In a tile that is one wide.
  int neighbours_ = 1;                ///< The values of the first lane digit that share work in the first Map,
  double lone_cost_ = 0;              ///< and what a set of butterflies costs more where they do not.
};

}  // namespace whitecap::plan
