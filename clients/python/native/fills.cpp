// Fills from a position in an array, for Python and for XLA's handler.
#include "fills.hpp"

#include <bit>
#include <locale>
#include <sstream>

namespace whitecap::python {

Fill::Fill(const std::string& text) {
  std::istringstream words(text);
  words.imbue(std::locale::classic());
  const auto next = [&] {
    std::int64_t word = 0;
    if (!(words >> word)) throw std::invalid_argument("the text of a fill is cut short: " + text);
    return word;
  };
  const auto list = [&] {
    Lengths lengths;
    for (std::int64_t count = next(); count > 0; --count) lengths.push_back(next());
    return lengths;
  };
  engine_ = static_cast<whitecap_engine>(next());
  distribution_.kind = static_cast<whitecap_distribution_kind>(next());
  distribution_.type = static_cast<whitecap_type>(next());
  for (double* number : {&distribution_.a, &distribution_.b, &distribution_.c}) *number = std::bit_cast<double>(next());
  distribution_.low = next();
  distribution_.high = next();
  shape_ = list();
  for (std::int64_t count = next(); count > 0; --count)
    parameters_.push_back({static_cast<int>(next()), static_cast<whitecap_type>(next()), next(), list()});
}

void Fill::run(const Context& context, std::int64_t count, const void* position, std::span<void* const> arrays,
               void* output, void* next, whitecap_stream stream) const {
  if (arrays.size() != parameters_.size()) throw std::invalid_argument("a fill was given the wrong number of arrays");
  const whitecap_block block{static_cast<int>(shape_.size()), shape_.data()};
  std::size_t bytes = whitecap_element_bytes(&distribution_);
  for (const std::int64_t length : shape_) bytes *= length;
  for (std::int64_t i = 0; i < count; ++i) {
    whitecap_distribution own = distribution_;
    for (std::size_t k = 0; k < arrays.size(); ++k) {
      const auto& [number, type, size, strides] = parameters_[k];
      own = whitecap_with_array(own, number, static_cast<std::byte*>(arrays[k]) + i * size, type, strides.data());
    }
    check(whitecap_random_fill_from(context.get(), engine_, static_cast<const std::uint64_t*>(position) + 3 * i,
                                    static_cast<std::uint64_t*>(next) + 3 * i, &own,
                                    static_cast<std::byte*>(output) + i * bytes, &block, stream));
  }
}

void bind_fills(nb::module_& module) {
  module.def(
      "fill_from",
      [](const Context& context, const std::string& text, Address position, const std::vector<Address>& addresses,
         Address output, Address next, Address stream) {
        std::vector<void*> arrays(addresses.size());
        std::ranges::transform(addresses, arrays.begin(), pointer);
        Fill(text).run(context, 1, pointer(position), arrays, pointer(output), pointer(next), pointer(stream));
      },
      WithoutGil());
}

}  // namespace whitecap::python
