// The scripts of Dirichlet and multinomial vectors. Host and device code.
#pragma once

#include "rng/sampling/vector_steps.hpp"
#include "rng/script.hpp"
#include "rng/team.hpp"

namespace whitecap::rng {

/// The levels of a tree above a row, from the lowest to the root's.
struct Tree {
  static_assert(Level::branches == 1 << 3);

  u64 length;

  WHITECAP_RNG_INLINE Level operator[](int level) const {
    const u64 last_child = (length - 1) >> 3 * level;
    return {last_child + 1, last_child / Level::branches + 1};
  }

  [[nodiscard]] WHITECAP_RNG_INLINE int root() const {
    int level = 0;
    while ((*this)[level].nodes > 1) ++level;
    return level;
  }

  /// A row's nodes below a level.
  [[nodiscard]] WHITECAP_RNG_INLINE u64 below(int level) const {
    u64 nodes = 0;
    WHITECAP_RNG_ROLLED
    while (level > 0) nodes += (*this)[--level].nodes;
    return nodes;
  }

  /// Where a level starts in an array of so many rows' nodes. Null for the one under the lowest.
  template <typename T>
  [[nodiscard]] WHITECAP_RNG_INLINE T* nodes(T* array, u64 rows, int level) const {
    return level < 0 ? nullptr : array + rows * below(level);
  }
};

/// The sums above rows of DrawGammas' entries.
struct GammaTrees {
  Tree tree;
  u64 rows;
  const u64* values;
  GammaSum* nodes;

  [[nodiscard]] WHITECAP_RNG_INLINE GammaSum* sums(int level) const { return tree.nodes(nodes, rows, level); }
  [[nodiscard]] WHITECAP_RNG_INLINE u64 count(int level) const { return rows * tree[level].nodes; }

  [[nodiscard]] WHITECAP_RNG_INLINE SumGammas step(int level) const {
    return {tree[level], values, sums(level - 1), sums(level)};
  }
};

/// Several levels in one launch. A team takes some neighbouring nodes of the highest, and all that lie under them.
struct SumGammaLevels : GammaTrees, TeamStep {
  static constexpr const char* spelling = "SumGammaLevels";
  static constexpr int most_levels = 4;

  int lowest;
  int highest;
  u64 share;

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    const Level::Node first = tree[highest].node(index * share);
    const Level::Node next = tree[highest].node(smaller((index + 1) * share, count(highest)));
    Team<u8, u8> team;
    WHITECAP_RNG_ROLLED
    for (int level = lowest; level <= highest; ++level) {
      const SumGammas sum = step(level);
      const auto first_under = [&](const Level::Node& top) {
        return top.row * sum.level.nodes + (top.begin / Level::branches << 3 * (highest - level));
      };
      const u64 begin = first_under(first);
      const u64 end = first_under(next);
      team.each([&](u32 thread, u8& /*own*/, u8& /*shared*/) {
        WHITECAP_RNG_ROLLED
        for (u64 i = begin + thread; i < end; i += team_threads) sum(i);
      });
    }
  }
};

/// Gamma values, which are summed up a tree and divided by their sum.
struct DirichletScript {
  static constexpr const char* spelling = "DirichletScript";
  static constexpr bool checked = true;

  Rows alpha;
  u64 length;
  u64 rows;
  Type type;
  void* output;

  [[nodiscard]] WHITECAP_RNG_INLINE u64 words() const { return 2 * rows * length; }

  [[nodiscard]] WHITECAP_RNG_INLINE DirichletScript some(u64 first, u64 count) const {
    return {alpha, length, count, type, static_cast<u8*>(output) + first * length * bytes_of(type)};
  }

  [[nodiscard]] WHITECAP_RNG_INLINE PartSizes parts() const {
    const Tree tree{length};
    return {{rows * tree.below(tree.root() + 1) * sizeof(GammaSum), type == Type::f64 ? 0 : 8 * rows * length}};
  }

  template <typename Runner>
  WHITECAP_RNG_INLINE void prepare(Runner& /*runner*/, const Workspace& /*memory*/) const {}
  [[nodiscard]] WHITECAP_RNG_INLINE BadConcentration test(const Workspace& /*memory*/) const { return {alpha, length}; }
  [[nodiscard]] WHITECAP_RNG_INLINE u64 tested() const { return alpha.stride == 0 ? length : rows * length; }

  template <typename Runner>
  WHITECAP_RNG_INLINE void draw(Runner& runner, const Workspace& memory) const {
    const u64 total = rows * length;
    u64* const values = type == Type::f64 ? static_cast<u64*>(output) : memory.part<u64>(1);
    runner.draw_bits(values, total);
    const u64 run = larger<u64>(smaller<u64>(total >> 19, 8), 1);
    const u64 apart = divided_up(rows, run) * length;
    runner.run(DrawGammas{test(memory), runner.start(), values, total, apart}, apart, 16 * run);
    const GammaTrees trees{{length}, rows, values, memory.part<GammaSum>(0)};
    const int root = trees.tree.root();
    if constexpr (Runner::launches_steps) {
      sum_in_teams(runner, trees, root);
    } else {
      WHITECAP_RNG_ROLLED
      for (int level = 0; level <= root; ++level) runner.run(trees.step(level), trees.count(level));
    }
    runner.run(Normalise{values, total, length, trees.sums(root), type, output}, divided_up(total, Normalise::run),
               Normalise::run);
  }

  /// The fewest launches share the levels evenly. A team has about one node of the lowest for each of its threads.
  template <typename Runner>
  static WHITECAP_RNG_INLINE void sum_in_teams(Runner& runner, const GammaTrees& trees, int root) {
    const int levels = root / (root / SumGammaLevels::most_levels + 1) + 1;
    for (int lowest = 0; lowest <= root; lowest += levels) {
      const int highest = smaller(lowest + levels - 1, root);
      const u64 under = smaller(u64{1} << 3 * (highest - lowest), trees.tree[lowest].nodes);
      const u64 share = larger<u64>(team_threads / under, 1);
      runner.run(SumGammaLevels{trees, {}, lowest, highest, share}, divided_up(trees.count(highest), share),
                 share * under * Level::branches);
    }
  }
};

/// Sums the probabilities up a tree, and deals the trials down it.
struct MultinomialScript {
  static constexpr const char* spelling = "MultinomialScript";
  static constexpr bool checked = true;

  Multinomial given;
  u64 rows;
  u64* output;

  [[nodiscard]] WHITECAP_RNG_INLINE bool shares_parameters() const {
    return given.trials.stride == 0 && given.probabilities.stride == 0;
  }

  [[nodiscard]] WHITECAP_RNG_INLINE u64 words() const { return 2 * rows * given.length; }

  [[nodiscard]] WHITECAP_RNG_INLINE MultinomialScript some(u64 first, u64 count) const {
    return {given, count, output + first * given.length};
  }

  [[nodiscard]] WHITECAP_RNG_INLINE PartSizes parts() const {
    const int root = tree().root();
    return {{tree_rows() * tree().below(root + 1) * sizeof(double), rows * tree().below(root) * sizeof(Hand)}};
  }

  template <typename Runner>
  WHITECAP_RNG_INLINE void prepare(Runner& runner, const Workspace& memory) const {
    WHITECAP_RNG_ROLLED
    for (int level = 0, root = tree().root(); level <= root; ++level) {
      runner.run(SumProbabilities{given, tree()[level], sums(memory, level - 1), sums(memory, level)},
                 tree_rows() * tree()[level].nodes, Level::branches);
    }
  }

  [[nodiscard]] WHITECAP_RNG_INLINE BadMultinomial test(const Workspace& memory) const {
    return {given, tree()[0], sums(memory, tree().root())};
  }

  [[nodiscard]] WHITECAP_RNG_INLINE u64 tested() const { return (shares_parameters() ? 1 : rows) * tree()[0].nodes; }

  template <typename Runner>
  WHITECAP_RNG_INLINE void draw(Runner& runner, const Workspace& memory) const {
    runner.draw_bits(output, rows * given.length);
    const Hand* hands = nullptr;
    WHITECAP_RNG_ROLLED
    for (int level = tree().root(); level >= 0; --level) {
      Hand* const lower_hands = tree().nodes(memory.part<Hand>(1), rows, level - 1);
      runner.run(DealTrials{given, tree()[level], u64{1} << 3 * level, sums(memory, level), hands,
                            sums(memory, level - 1), lower_hands, runner.start(), output},
                 rows * tree()[level].nodes, 16 * Level::branches);
      hands = lower_hands;
    }
  }

  [[nodiscard]] WHITECAP_RNG_INLINE Tree tree() const { return {given.length}; }
  [[nodiscard]] WHITECAP_RNG_INLINE u64 tree_rows() const { return given.tree_row(rows - 1) + 1; }
  [[nodiscard]] WHITECAP_RNG_INLINE double* sums(const Workspace& memory, int level) const {
    return tree().nodes(memory.part<double>(0), tree_rows(), level);
  }
};

}  // namespace whitecap::rng
