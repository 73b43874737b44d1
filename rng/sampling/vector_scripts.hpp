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

  /// A team has about one node of the lowest level for each of its threads.
  static WHITECAP_RNG_INLINE SumGammaLevels of(const GammaTrees& trees, int lowest, int highest) {
    const u64 under = smaller(u64{1} << 3 * (highest - lowest), trees.tree[lowest].nodes);
    return {trees, {}, lowest, highest, larger<u64>(team_threads / under, 1)};
  }

  [[nodiscard]] WHITECAP_RNG_INLINE u64 teams() const { return divided_up(count(highest), share); }
  [[nodiscard]] WHITECAP_RNG_INLINE u64 cost() const { return divided_up(rows * tree[lowest].children, teams()); }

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

/// One thread's share of a team's elements. `sums` starts with that of the first element's row, and the elements
/// either start that row or stay within it.
WHITECAP_RNG_INLINE void normalise_in_team(const Normalise& all, u64 first, u64 count, const GammaSum* sums,
                                           u32 thread) {
  void* const output = static_cast<u8*>(all.output) + first * bytes_of(all.type);
  const Normalise some{all.values + first, count, all.length, sums, all.type, output};
  WHITECAP_RNG_ROLLED
  for (u64 i = thread; i < divided_up(count, Normalise::run); i += team_threads) some(i);
}

/// A team that has summed whole rows also divides them, while they are in its cache.
struct FinishShortRows : SumGammaLevels {
  static constexpr const char* spelling = "FinishShortRows";

  Normalise normalise;

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    SumGammaLevels::operator()(index);
    const u64 row = index * share;
    Team<u8, u8> team;
    team.each([&](u32 thread, u8& /*own*/, u8& /*shared*/) {
      normalise_in_team(normalise, row * tree.length, smaller(share, rows - row) * tree.length, sums(highest) + row,
                        thread);
    });
  }
};

/// A team divides a piece of a row, after it has summed the top of that row's tree for itself.
struct FinishLongRows : GammaTrees, TeamStep {
  static constexpr const char* spelling = "FinishLongRows";
  static constexpr int lowest = 3;  ///< The levels under it have been summed.
  static constexpr int highest_root = 5;
  static constexpr u64 piece = 1024;
  /// With more, a GPU's blocks run in many waves. Each wave repeats the sums, which then cost more than a launch.
  static constexpr u64 most_values = 1 << 21;

  struct Top {
    GammaSum nodes[64 + 8 + 1];
  };

  int root;
  Normalise normalise;

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    const u64 pieces = divided_up(tree.length, piece);
    const u64 row = index / pieces;
    const u64 column = index % pieces * piece;
    const GammaSum* const summed = sums(lowest - 1) + row * tree[lowest].children;
    Team<u8, Top> team;
    u64 filled = 0;
    WHITECAP_RNG_ROLLED
    for (int level = lowest; level <= root; ++level) {
      const Level shape = tree[level];
      team.each([&](u32 thread, u8& /*own*/, Top& top) {
        GammaSum* const next = top.nodes + filled;
        const SumGammas sum{shape, values, level == lowest ? summed : next - shape.children, next};
        if (thread < shape.nodes) sum(thread);
      });
      filled += shape.nodes;
    }
    team.each([&](u32 thread, u8& /*own*/, Top& top) {
      const u64 left = tree.length - column;
      normalise_in_team(normalise, row * tree.length + column, left < piece ? left : piece, top.nodes + filled - 1,
                        thread);
    });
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
    const Normalise normalise{values, total, length, trees.sums(root), type, output};
    if constexpr (Runner::launches_steps) {
      finish_in_teams(runner, trees, root, normalise);
    } else {
      WHITECAP_RNG_ROLLED
      for (int level = 0; level <= root; ++level) runner.run(trees.step(level), trees.count(level));
      runner.run(normalise, divided_up(total, Normalise::run));
    }
  }

  /// Sums and divides in the fewest launches.
  template <typename Runner>
  static WHITECAP_RNG_INLINE void finish_in_teams(Runner& runner, const GammaTrees& trees, int root,
                                                  const Normalise& normalise) {
    const auto sum = [&](int lowest, int highest) {
      const auto step = SumGammaLevels::of(trees, lowest, highest);
      runner.run(step, step.teams(), step.cost());
    };
    if (root < SumGammaLevels::most_levels) {
      const FinishShortRows step{SumGammaLevels::of(trees, 0, root), normalise};
      runner.run(step, step.teams(), step.cost());
    } else if (root <= FinishLongRows::highest_root && normalise.count <= FinishLongRows::most_values) {
      sum(0, FinishLongRows::lowest - 1);
      runner.run(FinishLongRows{trees, {}, root, normalise},
                 trees.rows * divided_up(trees.tree.length, FinishLongRows::piece), FinishLongRows::piece);
    } else {
      const int levels = root / (root / SumGammaLevels::most_levels + 1) + 1;  // The launches share them evenly.
      for (int lowest = 0; lowest <= root; lowest += levels) sum(lowest, smaller(lowest + levels - 1, root));
      runner.run(normalise, divided_up(normalise.count, Normalise::run), Normalise::run);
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
