#include "kernels/fft/generator.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <list>
#include <utility>

#include "kernels/fft/formula.hpp"
#include "kernels/fft/layout.hpp"
#include "kernels/fft/reducer.hpp"
#include "kernels/fft/steps.hpp"

namespace whitecap::kernels {
namespace {

constexpr std::int64_t usual_grid = std::numeric_limits<std::int32_t>::max();

constexpr std::int64_t line_bytes = 128;

constexpr std::int64_t any_count = std::int64_t{1} << 60;

bool keeps_bypass(const Stage& stage) {
  return std::ranges::any_of(stage.steps, [](const Step& step) {
    return std::holds_alternative<Product>(step) &&
           std::get<Product>(step).sequence.kind == Sequence::Kind::rader_spectrum;
  });
}

class Generator {
 public:
  Generator(const Pass& pass, const Target& target)
      : pass_(pass),
        target_(target),
        tables_(builder_, pass.precision()),
        bypass_(shared(Array::Form::pairs, 0)),
        bypass_scalars_(round_up(2 * pass.bypassed_values(), 4)),
        thread_(Index::given(builder_, Op::thread, pass.threads - 1)),
        rank_(Index::given(builder_, Op::rank, pass.cluster - 1)),
        channels_(pass.input.mapped ? 0 : 1) {}

  Draft run() {
    find_tile();
    for (std::size_t s = 0; s < pass_.stages.size(); ++s) run_stage(s);
    for (const auto& [reduction, reducer] : reducers_) finish_reduction(*reduction, reducer);
    const std::int64_t bytes = (bypass_scalars_ + exchange_scalars_) * size_of(pass_.precision());
    Program program{
        .precision = pass_.precision(),
        .threads = pass_.threads,
        .cluster = pass_.cluster,
        .resident = pass_.resident,
        .shared_bytes = static_cast<int>(pass_.cluster > 1 ? round_up(bytes, mailbox_bytes) + mailbox_bytes : bytes)};
    builder_.finish(program);
    return {std::move(program), tables_.take()};
  }

 private:
  /// An element on its way into shared memory, which is laid out only when all of them are known.
  struct Write {
    std::vector<Index> digits;
    Channels values;
    Flag guard;
  };

  /// A formula's store. It waits for the others, so that the loads of later elements need not wait for it.
  struct Store {
    Array array;
    Index address;
    Complex value;
    Flag guard;
  };

  Array shared(Array::Form form, std::int64_t start) {
    return {builder_, {.space = Space::shared, .scalar = pass_.precision()}, form, start};
  }

  Array global(const Access& access, int pointer) {
    using enum Array::Form;
    const Array::Form form = access.real ? real : access.planar ? planar : pairs;
    return {builder_, {.scalar = access.scalar, .pointer = pointer}, form};
  }

  /// The spectators' first values in the tile `ahead` after this one. Counted grids share one bound, and so one kernel.
  std::vector<Index> origins(int ahead) {
    const std::int64_t bound = pass_.counted ? std::max(pass_.tiles(), usual_grid) : pass_.tiles();
    const Index tile = Index::given(builder_, Op::cluster, bound - 1) + ahead;
    std::int64_t tile_bytes = pass_.input.element_bytes();
    for (const Term& term : pass_.input.address) tile_bytes *= pass_.tile_size(term.digit);
    std::vector<Index> origin(pass_.sizes.size());
    std::int64_t faster = 1;
    for (const auto& [digit, width] : pass_.spectators) {
      const std::int64_t tiles = ceil_quotient(pass_.sizes[digit], width);
      const bool slowest = digit == pass_.spectators.back().digit;
      Index place = slowest ? tile / faster : digit_of(tile, faster, tiles);
      // Among tiles that the cache holds together the order does not matter, and reversing a digit costs a register.
      if (pass_.backwards && (slowest || faster * tiles * tile_bytes > target_.cache_bytes / 2)) {
        const std::int64_t most = slowest ? (bound - 1) / faster : tiles - 1;
        const Index last = ((size_of_spectator(digit) - 1).within(0, any_count) / width).within(0, most);
        place = (last - (slowest && ahead > 0 ? minimum(place, last) : place)).within(0, most);
        // As a value of its own, or its constant would join each address's offset and no longer fit an instruction.
        if (!place.is_constant()) place = Index(builder_, place.value(builder_)).within(0, most);
      }
      origin[digit] = place * width;
      faster *= tiles;
    }
    return origin;
  }

  [[nodiscard]] bool is_counted(Digit digit) const { return pass_.counted && digit == pass_.spectators.back().digit; }

  Index size_of_spectator(Digit digit) {
    return is_counted(digit) ? Index::given(builder_, Op::integer_argument, any_count, argument::count)
                             : pass_.sizes[digit];
  }

  void find_tile() {
    position_.at = position_.origin = origins(0);
    for (const auto& [digit, width] : pass_.spectators) {
      if (width == 1 || (!is_counted(digit) && pass_.sizes[digit] % width == 0)) continue;
      ragged_.emplace_back(digit,
                           minimum((size_of_spectator(digit) - position_.origin[digit]).within(1, any_count), width));
    }
  }

  /// How many neighbouring tiles prefetch together. Where each has less than a line of a row, they share out the rows.
  [[nodiscard]] std::int64_t prefetching_group(const Sum& address, int element_bytes) const {
    const auto [finest, width] = pass_.spectators[0];
    if (address.empty() || address[0].digit != finest || address[0].weight != 1 || width * element_bytes >= line_bytes)
      return 1;
    const std::int64_t group = power_of_two_from(ceil_quotient(2 * line_bytes, width * element_bytes));
    return std::min<std::int64_t>(group, std::bit_floor<std::uint64_t>(std::max(pass_.sizes[finest], width) / width));
  }

  /// Asks for an array's part of the tile `ahead` after this one. Each thread asks for a whole line, or a shorter run.
  void prefetch(const Prefetched& array, int ahead) {
    Sum address = array.access.address;
    std::erase_if(address, [&](const Term& term) { return pass_.input.mapped && term.weight == 0; });
    std::sort(address.begin(), address.end(),
              [](const Term& a, const Term& b) { return std::abs(a.weight) < std::abs(b.weight); });
    const auto [finest, width] = pass_.spectators[0];
    const std::int64_t group = ahead > 0 ? prefetching_group(address, array.access.element_bytes()) : 1;
    const auto size = [&, shared = finest](Digit digit) {
      const auto stored = std::ranges::find(array.lengths, digit, &Term::digit);
      return stored != array.lengths.end() ? stored->weight : pass_.tile_size(digit) * (digit == shared ? group : 1);
    };
    std::int64_t elements = 1;
    std::int64_t run = 1;
    for (const auto& [digit, weight] : address) {
      elements *= size(digit);
      if (std::abs(weight) == run) run = elements;
    }
    elements /= group;
    std::vector<Index> origin = origins(ahead);
    const Digit last = pass_.spectators.back().digit;
    const Flag exists = origin[last] < size_of_spectator(last);
    const Index member = origin[finest] / width % group;
    origin[finest] = origin[finest] - member * width;
    const std::int64_t line = std::min(line_bytes / array.access.element_bytes(), pass_.input.mapped ? run : INT64_MAX);
    for (std::int64_t first = 0; first < elements; first += line * pass_.threads * pass_.cluster) {
      const Index element = (thread_ + rank_ * pass_.threads) * line + first;
      Index place = array.start;
      std::int64_t faster = 1;
      for (const auto& [digit, weight] : address) {
        place = place + (origin[digit] + digit_of(element + member * elements, faster, size(digit))) * weight;
        faster *= size(digit);
      }
      const Flag inside = array.span ? in_range(place, array.span->begin, array.span->end) : true;
      global(array.access, array.pointer).prefetch(place, exists & inside & (element < elements));
    }
  }

  /// Keeps memory busy while a block computes: with what its own later stages will load, and with a later block's
  /// input.
  void look_ahead() {
    if (pass_.lookahead > 0 && !pass_.input.mapped) prefetch({pass_.input, argument::input}, pass_.lookahead);
    for (const Prefetched& array : pass_.prefetched) {
      if (array.late || pass_.lookahead > 0) prefetch(array, array.late ? 0 : pass_.lookahead);
    }
  }

  /// Moves to the thread's set of butterflies number `round` in a stage.
  void enter(const Stage& stage, std::int64_t round) {
    const std::int64_t count = pass_.lane_count(stage) / stage.run;
    const Index wanted = thread_ + round / stage.run * pass_.threads;
    const Index lane = minimum(wanted, count - 1);
    position_.active = wanted < count;
    stage_ = &stage;
    round_ = round;
    std::int64_t faster = 1;
    for (const Digit digit : stage.lanes) {
      const std::int64_t size = pass_.block_size(digit, stage);
      const int taken = digit == stage.lanes[0] ? stage.run : 1;
      Index value = digit_of(lane, faster, size / taken) * taken + round % taken;
      faster *= size / taken;
      if (digit == stage.spread) {
        value = value + rank_ * size;
        position_.active = position_.active & (value < pass_.tile_size(digit));
        value = minimum(value, pass_.tile_size(digit) - 1);
      }
      position_.at[digit] = position_.origin[digit] + value;
    }
    for (const auto& [digit, whole, weight] : pass_.merged)
      position_.at[digit] = digit_of(position_.at[whole], weight, pass_.sizes[digit]);
  }

  /// Whether this thread has an element of the array at the current position.
  Flag in_array() {
    Flag inside = position_.active;
    for (const auto& [digit, remaining] : ragged_) inside = inside & (position_.in_tile(digit) < remaining);
    return inside;
  }

  Channels load(const Flag& guard) {
    if (pass_.input.mapped) return {};
    const Complex z = global(pass_.input, argument::input).load(position_.of(pass_.input.address), in_array() & guard);
    return {pass_.input.scaled ? signed_input(builder_, z) : z};
  }

  /// A digit's value, or a neighbour's if that is past the end of a ragged tile. A thread's run stays whole, so its
  /// last values may still be.
  Index clamped(Digit digit) {
    const auto ragged = std::ranges::find(ragged_, digit, &std::pair<Digit, Index>::first);
    if (ragged == ragged_.end()) return position_.at[digit];
    const int run = digit == stage_->lanes[0] ? stage_->run : 1;
    const Index own = position_.in_tile(digit);
    return position_.origin[digit] + minimum(own / run, (ragged->second - 1) / run) * run + own % run;
  }

  Channels map(const Map& step, const Channels& values, Flag exists, const Flag& owned) {
    if (stage_->run > 1 && pass_.sizes[stage_->lanes[0]] % stage_->run != 0)
      exists = exists & (clamped(stage_->lanes[0]) < pass_.sizes[stage_->lanes[0]]);
    const auto at = [&](Digit digit) { return clamped(digit).within(0, pass_.sizes[digit] - 1); };
    const Flag genuine = in_array() & exists;
    const auto store = [&](const Array& array, const Index& address, const Complex& value, const Flag& guard) {
      stores_.push_back({array, address, value, genuine & owned & guard});
    };
    const auto reduce = [&](std::size_t number, const Complex& term, const Flag& guard) {
      reducer_of(step.reductions[number]).add(round_, term, genuine & owned & guard);
    };
    return step.formula->emit({builder_, at, values, exists, genuine, store, reduce});
  }

  Reducer& reducer_of(const Reduction& reduction) {
    const auto known = std::ranges::find(reducers_, &reduction, &std::pair<const Reduction*, Reducer>::first);
    if (known != reducers_.end()) return known->second;
    return reducers_.emplace_back(&reduction, Reducer(pass_, *stage_, reduction, builder_, thread_)).second;
  }

  /// It takes the place of the exchanges in shared memory, so it comes after all stages.
  void finish_reduction(const Reduction& reduction, const Reducer& reducer) {
    if (exchange_scalars_ > 0) barrier(false);
    exchange_scalars_ = std::max(exchange_scalars_, reducer.elements() * (reduction.real ? 1 : 2));
    reducer.finish(shared(reduction.real ? Array::Form::real : Array::Form::pairs, bypass_scalars_), position_,
                   [&](const Complex& result) { map({.formula = reduction.result}, {result}, true, true); });
    finish_stores();
  }

  void finish_stores() {
    for (const auto& [array, address, value, guard] : std::exchange(stores_, {})) array.store(address, value, guard);
  }

  void store(const Channels& values, const Flag& guard) {
    if (pass_.output.mapped) return;
    const Complex z = pass_.output.scaled ? scaled_output(builder_, values[0]) : values[0];
    global(pass_.output, argument::output).store(position_.of(pass_.output.address), z, in_array() & guard);
  }

  /// A digit's value among those that this block holds in a stage.
  Index in_block(Digit digit, const Stage& stage) {
    return position_.in_tile(digit) - (digit == stage.spread ? rank_ * pass_.block_size(digit, stage) : 0);
  }

  Channels read_exchange(const Stage& reader, const Flag& guard) {
    Index address;
    for (const auto& [digit, weight] : layout_.address) address = address + in_block(digit, reader) * weight;
    Channels values(channels_);
    for (int c = 0; c < channels_; ++c) values[c] = exchange_->load(address + c * layout_.elements, guard);
    return values;
  }

  void write_exchange(const std::vector<Write>& writes, const std::vector<Digit>& digits, const Stage& writer,
                      const Stage& reader) {
    const bool real = std::ranges::all_of(writes, [](const Write& w) {
      return std::ranges::all_of(w.values, [](const Complex& z) { return z.im.is_zero(); });
    });
    const int scalars = real ? 1 : 2;
    const int scalar_bytes = size_of(pass_.precision());
    const std::int64_t capacity =
        ((target_.shared_bytes_for(pass_.resident) - 2 * mailbox_bytes) / scalar_bytes - bypass_scalars_) / scalars /
        channels_;
    layout_ = exchange_layout(pass_, writer, reader, scalars * scalar_bytes, capacity);
    exchange_ = shared(real ? Array::Form::real : Array::Form::pairs, bypass_scalars_);
    exchange_scalars_ = std::max(exchange_scalars_, layout_.elements * scalars * channels_);

    const bool remote = writer.spread != reader.spread;
    for (const Write& write : writes) {
      std::optional<Index> owner;
      Index address;
      for (std::size_t i = 0; i < digits.size(); ++i) {
        Index value = write.digits[i];
        if (remote && digits[i] == reader.spread) {
          owner = value / pass_.block_size(digits[i], reader);
          value = value % pass_.block_size(digits[i], reader);
        }
        for (const auto& [digit, weight] : layout_.address) {
          if (digit == digits[i]) address = address + value * weight;
        }
      }
      for (int c = 0; c < channels_; ++c)
        exchange_->store(address + c * layout_.elements, write.values[c], write.guard, owner);
    }
    if (!remote) return barrier(false);
    const std::int64_t share = pass_.block_size(reader.spread, reader);
    Index bytes = minimum(pass_.tile_size(reader.spread) - rank_ * share, share) * scalars * scalar_bytes * channels_;
    for (const Digit digit : digits) bytes = bytes * (digit == reader.spread ? 1 : pass_.tile_size(digit));
    builder_.emit({.op = Op::deliver, .operands = {bytes.value(builder_)}});
  }

  void barrier(bool whole_cluster) { builder_.emit({.op = Op::barrier, .immediate = whole_cluster ? 1 : 0}); }

  [[nodiscard]] std::int64_t rounds(const Stage& stage) const {
    return ceil_quotient(pass_.lane_count(stage), pass_.threads);
  }

  Registers read(StageSteps& steps, const Stage& stage) {
    return steps.read(
        [&](const Flag& guard) { return &stage == pass_.stages.data() ? load(guard) : read_exchange(stage, guard); });
  }

  /// Nothing overwrites the last exchange, so the last stage reads a round at a time, and spare threads can leave.
  void run_last_stage(StageSteps& steps, const Stage& stage) {
    for (std::int64_t round = 0; round < rounds(stage); ++round) {
      enter(stage, round);
      // A thread past the array's end still stores the value that Rader's convolution leaves out.
      if (const Flag needed = keeps_bypass(stage) ? position_.active : in_array();
          round + 1 == rounds(stage) && needed.value() != no_value && !pass_.reduces()) {
        builder_.emit({.op = Op::retire, .operands = {needed.value()}});
      }
      Registers registers = read(steps, stage);
      steps.transform(registers);
      steps.write(registers, [&](const Channels& values, const Flag& guard) { store(values, guard); });
      finish_stores();
    }
  }

  void run_stage(std::size_t s) {
    const Stage& stage = pass_.stages[s];
    const Stage* next = s + 1 < pass_.stages.size() ? &pass_.stages[s + 1] : nullptr;
    const Surroundings around{builder_, tables_, bypass_, std::bind_front(&Generator::map, this)};
    StageSteps steps(pass_, stage, channels_, around, position_);
    if (s > 0 && next == nullptr) return run_last_stage(steps, stage);

    // No block may be written to before it has started.
    const bool remote = next != nullptr && next->spread != stage.spread;
    if (s == 0 && remote) barrier(true);
    std::vector<Registers> held;
    while (std::ssize(held) < rounds(stage)) {
      enter(stage, std::ssize(held));
      held.push_back(read(steps, stage));
    }
    if (s == 0) look_ahead();
    // What has been read is about to be overwritten: shared memory, or in a lone stage the array itself.
    if (s > 0 || (next == nullptr && (!pass_.input.mapped || !held_digits(stage).empty()))) barrier(remote);

    const std::vector<Digit> digits = digits_after(stage);
    std::vector<Write> writes;
    for (std::int64_t round = 0; round < rounds(stage); ++round) {
      enter(stage, round);
      steps.transform(held[round]);
      steps.write(held[round], [&](const Channels& values, const Flag& guard) {
        if (next == nullptr) return store(values, guard);
        Write& write = writes.emplace_back(Write{.values = values, .guard = position_.active & guard});
        for (const Digit d : digits) write.digits.push_back(remote ? position_.in_tile(d) : in_block(d, stage));
      });
    }
    finish_stores();
    channels_ = channels_after(stage.steps, channels_);
    if (next != nullptr) write_exchange(writes, digits, stage, *next);
  }

  const Pass& pass_;
  const Target& target_;
  Builder builder_;
  Tables tables_;
  Array bypass_;
  std::int64_t bypass_scalars_;
  Index thread_;
  Index rank_;
  int channels_;  ///< Of the stage's source.
  Position position_;
  const Stage* stage_ = nullptr;  ///< Where the position is, like the next.
  std::int64_t round_ = 0;
  std::list<std::pair<const Reduction*, Reducer>> reducers_;
  std::vector<Store> stores_;
  std::vector<std::pair<Digit, Index>> ragged_;  ///< Spectators, with how many of their values this tile really has.
  std::optional<Array> exchange_;
  Layout layout_;
  std::int64_t exchange_scalars_ = 0;
};

}  // namespace

Draft draft(const Pass& pass, const Target& target) { return Generator(pass, target).run(); }

Kernel generate(const Pass& pass, const Target& target) {
  Draft made = draft(pass, target);
  return {std::move(made.program), filled(made.tables)};
}

}  // namespace whitecap::kernels
