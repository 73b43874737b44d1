// The Dirichlet and multinomial distributions.
#include <vector>

#include "rng/sampling/draws.hpp"
#include "rng/sampling/vector_steps.hpp"

namespace whitecap::rng {
namespace {

Rows checked_rows(const Machine& machine, const whitecap_parameter_rows& given, i64 rows, i64 length,
                  const Extent& output, const std::string& name) {
  const Type type = checked_type(given.type, "the type of a parameter's array");
  if (given.stride != 0 && rows - 1 > (i64{1} << 56) / std::abs(std::max<i64>(given.stride, -INT64_MAX))) {
    throw std::length_error(name + " spans more than 2^56 elements");
  }
  const i64 span = (rows - 1) * given.stride;
  const int bytes = bytes_of(type);
  machine.check_input({given.data, std::min<i64>(span, 0) * bytes, (std::max<i64>(span, 0) + length) * bytes}, bytes,
                      output, name);
  return {{given.data, type}, given.stride};
}

[[noreturn]] void refuse(const BadEntry& bad, bool shared, const std::string& name, const char* demand) {
  throw std::invalid_argument((shared ? "" : "row " + std::to_string(bad.row) + ": ") + name + " is " +
                              text_of(bad.value) + ", but must be " + demand);
}

/// The levels of a tree above a row, from the lowest to the root's.
class Tree {
 public:
  explicit Tree(u64 length) {
    do {
      levels_.push_back({length, divided_up(length, Level::branches)});
      length = levels_.back().nodes;
    } while (length > 1);
  }

  [[nodiscard]] std::size_t height() const { return levels_.size(); }
  [[nodiscard]] const Level& operator[](std::size_t level) const { return levels_[level]; }

  /// A row's nodes below a level.
  [[nodiscard]] u64 below(std::size_t level) const {
    return level == 0 ? 0 : below(level - 1) + levels_[level - 1].nodes;
  }

  /// Where a level starts in an array of so many rows' nodes. Null for one under the lowest.
  template <typename T>
  [[nodiscard]] T* nodes(std::byte* array, u64 rows, std::size_t level) const {
    return level < height() ? reinterpret_cast<T*>(array) + rows * below(level) : nullptr;
  }

 private:
  std::vector<Level> levels_;
};

void check(Machine& machine, const BadMultinomial& test, u64 rows, std::byte* room) {
  const bool shared = test.trials.stride == 0 && test.probabilities.stride == 0;
  const auto bad = machine.search(test, (shared ? 1 : rows) * test.level.nodes, 1, room);
  if (!bad) return;
  if (bad->column == test.length) refuse(*bad, shared, "n", "a whole number from 0 to 2^53");
  if (bad->column > test.length) refuse(*bad, shared, "the sum of all but the last probability", "at most 1");
  refuse(*bad, shared, "probability " + std::to_string(bad->column), "from 0 to 1");
}

/// Sums the probabilities up a tree, and deals the trials down it.
void deal(Machine& machine, const Workspace& parts, const Tree& tree, const Multinomial& given, u64* output, u64 rows) {
  const std::size_t root = tree.height() - 1;
  const u64 tree_rows = given.tree_row(rows - 1) + 1;
  const auto sums = [&](std::size_t level) { return tree.nodes<double>(parts[1], tree_rows, level); };
  const auto hands = [&](std::size_t level) {
    return level < root ? tree.nodes<Hand>(parts[2], rows, level) : nullptr;
  };
  for (std::size_t level = 0; level <= root; ++level) {
    machine.run(SumProbabilities{given, tree[level], sums(level - 1), sums(level)}, tree_rows * tree[level].nodes,
                Level::branches);
  }
  check(machine, {given, tree[0], sums(root)}, rows, parts[0]);
  draw_bits(machine, output, rows * given.length);
  static_assert(Level::branches == 1 << 3);
  for (std::size_t level = root + 1; level-- > 0;) {
    machine.run(DealTrials{given, tree[level], u64{1} << 3 * level, sums(level), hands(level), sums(level - 1),
                           hands(level - 1), machine.start(), output},
                rows * tree[level].nodes, 16 * Level::branches);
  }
}

}  // namespace

Draw dirichlet(i64 length, const whitecap_parameter_rows& alpha, whitecap_type type, void* output, i64 rows) {
  const Type real = checked_type(type, "the type");
  if (!is_real(real)) {
    throw std::invalid_argument(std::string("Dirichlet vectors need a floating-point type, not ") + name_of(real));
  }
  const u64 total = elements_in(rows, length);
  if (total == 0) return {};
  const Tree tree(length);
  const PartSizes sizes{Machine::search_bytes, rows * tree.below(tree.height()) * sizeof(GammaSum),
                        real == Type::f64 ? 0 : 8 * total};
  return {2 * total, sizes, [=](Machine& machine, const Workspace& parts) {
            const Extent written = checked_output(machine, output, total, bytes_of(real));
            const BadConcentration test{checked_rows(machine, alpha, rows, length, written, "the array for alpha"),
                                        static_cast<u64>(length)};
            const auto [room, sums, spare] = parts;
            if (const auto bad = machine.search(test, alpha.stride == 0 ? length : total, 1, room)) {
              refuse(*bad, alpha.stride == 0, "alpha " + std::to_string(bad->column), "0, or from 1e-100 to 1e100");
            }
            auto* const values = static_cast<u64*>(real == Type::f64 ? output : spare);
            draw_bits(machine, values, total);
            const u64 run = std::clamp<u64>(total >> 19, 1, 8);
            const u64 apart = divided_up(rows, run) * length;
            machine.run(DrawGammas{test, machine.start(), values, total, apart}, apart, 16 * run);
            const GammaSum* lower = nullptr;
            for (std::size_t level = 0; level < tree.height(); ++level) {
              auto* const own = tree.nodes<GammaSum>(sums, rows, level);
              machine.run(SumGammas{tree[level], values, lower, own}, rows * tree[level].nodes, Level::branches);
              lower = own;
            }
            machine.run(Normalise{values, total, test.length, lower, real, output}, divided_up(total, Normalise::run),
                        Normalise::run);
          }};
}

Draw multinomial(i64 length, const whitecap_parameter_rows& trials, const whitecap_parameter_rows& probabilities,
                 std::int64_t* output, i64 rows) {
  const u64 total = elements_in(rows, length);
  if (length == 0) throw std::invalid_argument("a multinomial distribution needs at least one outcome");
  const Tree tree(length);
  const PartSizes sizes{Machine::search_bytes,
                        (probabilities.stride == 0 ? 1 : rows) * tree.below(tree.height()) * sizeof(double),
                        rows * tree.below(tree.height() - 1) * sizeof(Hand)};
  return {2 * total, sizes, [=](Machine& machine, const Workspace& parts) {
            const Extent written = checked_output(machine, output, total, 8);
            deal(machine, parts, tree,
                 {checked_rows(machine, trials, rows, 1, written, "the array of trials"),
                  checked_rows(machine, probabilities, rows, length, written, "the array of probabilities"),
                  static_cast<u64>(length)},
                 reinterpret_cast<u64*>(output), rows);
          }};
}

}  // namespace whitecap::rng
