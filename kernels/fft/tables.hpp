// A kernel's constants: tables that come into being as the generator first reads them.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "kernels/fft/table_set.hpp"
#include "kernels/ir/memory.hpp"
#include "kernels/support/numbers.hpp"

namespace whitecap::kernels {

class Tables {
 public:
  Tables(Builder& builder, Scalar precision) : builder_(&builder), set_{.precision = precision} {}

  /// A table's row or column: which one, and how many there are.
  struct Line {
    Index number;
    std::int64_t count = 1;
  };

  /// exp(−2πi·unit·row·column/order). A table of one row holds row 1. With `two_level` it has about 2·√columns
  /// entries a row.
  Complex root(std::int64_t order, std::int64_t unit, const Line& row, const Line& column, bool two_level,
               const Flag& guard);

  /// The element of a product's sequence for the digits' values `at`.
  Complex element(const Product& product, const std::vector<std::int64_t>& sizes, const std::vector<Index>& at,
                  const Flag& guard);

  /// The position to which a permuting reindexing ties an index.
  Index power(const Reindex& reindex, const std::vector<std::int64_t>& sizes, const Index& index);

  void forget_entries() { builder_->forget_tables(); }

  [[nodiscard]] TableSet take() { return std::move(set_); }

 private:
  enum Purpose : std::int64_t { roots, roots_less_one, sequence, powers };
  using Key = std::vector<std::int64_t>;
  using Entries = std::function<Exact(std::int64_t)>;

  /// The table named `key`; if it is new, of `count` entries from the function that `prepare` returns.
  Array table(const Key& key, Scalar scalar, std::int64_t count, const std::function<Entries()>& prepare);

  /// Likewise, of a formula's entries.
  Array table(const Key& key, TableFormula formula);
  /// Gives a table its place if it is new, and then has `write` fill it or note its formula.
  Array place(const Key& key, Scalar scalar, std::int64_t count,
              const std::function<void(std::int64_t offset, std::int64_t bytes)>& write);
  /// Room for a short table, in the last piece unless a long table lies between.
  std::byte* extend(std::int64_t offset, std::int64_t bytes);

  Builder* builder_;
  TableSet set_;
  std::map<Key, std::int64_t> starts_;
  std::map<std::int64_t, Roots> roots_;
};

}  // namespace whitecap::kernels
