// Pipelines in C++: write the program with operators on values, then plan and execute it.
#ifndef WHITECAP_PIPELINE_HPP
#define WHITECAP_PIPELINE_HPP

#include <complex>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "whitecap/context.hpp"
#include "whitecap/pipeline.h"

namespace whitecap {

/// An array or a number within a pipeline. A member with no comment is the C function whitecap_pipeline_MEMBER.
class Value {
 public:
  using Shape = std::vector<std::int64_t>;

  /// Adds a value by a C function that takes the pipeline first and the result last.
  template <typename Function, typename... Arguments>
  Value(std::shared_ptr<whitecap_pipeline> pipeline, Function add, Arguments... arguments)
      : pipeline_(std::move(pipeline)) {
    check(add(pipeline_.get(), arguments..., &number_));
  }

  [[nodiscard]] whitecap_value get() const { return number_; }
  [[nodiscard]] const std::shared_ptr<whitecap_pipeline>& pipeline() const { return pipeline_; }
  [[nodiscard]] whitecap_dtype dtype() const { return array().dtype; }

  [[nodiscard]] Shape shape() const {
    const whitecap_array all = array();
    return {all.shape, all.shape + all.rank};
  }

  [[nodiscard]] Value cast(whitecap_dtype dtype) const { return then(whitecap_pipeline_cast, dtype); }
  [[nodiscard]] Value transform(const whitecap_transform& how) const { return then(whitecap_pipeline_transform, &how); }
  [[nodiscard]] Value roll(int axis, std::int64_t shift) const { return then(whitecap_pipeline_roll, axis, shift); }
  [[nodiscard]] Value transpose(const std::vector<int>& order) const {
    return with_list(whitecap_pipeline_transpose, order);
  }
  [[nodiscard]] Value reshape(const Shape& shape) const { return with_list(whitecap_pipeline_reshape, shape); }
  [[nodiscard]] Value broadcast(const Shape& shape) const { return with_list(whitecap_pipeline_broadcast, shape); }

  [[nodiscard]] Value slice(int axis, std::int64_t start, std::int64_t step, std::int64_t length) const {
    return then(whitecap_pipeline_slice, axis, start, step, length);
  }

  [[nodiscard]] Value pad(int axis, std::int64_t before, std::int64_t after,
                          whitecap_padding padding = WHITECAP_PAD_ZEROS) const {
    return then(whitecap_pipeline_pad, axis, before, after, padding);
  }

  [[nodiscard]] Value frames(int axis, std::int64_t length, std::int64_t hop) const {
    return then(whitecap_pipeline_frames, axis, length, hop);
  }

  [[nodiscard]] Value overlap_add(int axis, std::int64_t hop) const {
    return then(whitecap_pipeline_overlap_add, axis, hop);
  }

  [[nodiscard]] Value sum(const std::vector<int>& axes, unsigned flags = 0) const {
    return then(whitecap_pipeline_sum, static_cast<int>(axes.size()), axes.data(), flags);
  }

  /// The convolution with a filter over some axes.
  [[nodiscard]] Value convolve(const Value& filter, whitecap_convolution_mode mode, const std::vector<int>& axes,
                               unsigned flags = 0) const {
    return then(whitecap_pipeline_convolve, numbers_of({filter})[0], mode, static_cast<int>(axes.size()), axes.data(),
                flags);
  }

  /// The largest value over some axes.
  [[nodiscard]] Value max(const std::vector<int>& axes, unsigned flags = 0) const {
    return then(whitecap_pipeline_max, static_cast<int>(axes.size()), axes.data(), flags);
  }

  /// The smallest.
  [[nodiscard]] Value min(const std::vector<int>& axes, unsigned flags = 0) const {
    return then(whitecap_pipeline_min, static_cast<int>(axes.size()), axes.data(), flags);
  }

  /// The numbers of values of this one's pipeline.
  [[nodiscard]] std::vector<whitecap_value> numbers_of(const std::vector<Value>& values) const {
    std::vector<whitecap_value> numbers;
    for (const Value& value : values) {
      if (value.pipeline_ != pipeline_)
        throw Error(WHITECAP_INVALID_ARGUMENT, "the values belong to different pipelines");
      numbers.push_back(value.number_);
    }
    return numbers;
  }

 private:
  [[nodiscard]] whitecap_array array() const {
    whitecap_array all;
    check(whitecap_pipeline_array(pipeline_.get(), number_, &all));
    return all;
  }

  template <typename Function, typename... Arguments>
  Value then(Function add, Arguments... arguments) const {
    return {pipeline_, add, number_, arguments...};
  }

  template <typename Function, typename List>
  Value with_list(Function add, const List& list) const {
    return then(add, static_cast<int>(list.size()), list.data());
  }

  std::shared_ptr<whitecap_pipeline> pipeline_;
  whitecap_value number_ = 0;
};

/// A number in the pipeline of another value. It takes the precision of the arrays that it meets.
template <typename Number>
Value constant(const Value& beside, const Number& number) {
  if constexpr (std::is_same_v<Number, Value>) {
    return number;
  } else {
    const std::complex<double> z(number);
    const whitecap_dtype dtype = std::is_integral_v<Number>     ? WHITECAP_INT64
                                 : std::is_arithmetic_v<Number> ? WHITECAP_FLOAT64
                                                                : WHITECAP_COMPLEX128;
    return {beside.pipeline(), whitecap_pipeline_constant, dtype, z.real(), z.imag()};
  }
}

/// Any operation of whitecap_pipeline_apply, on values and numbers: `apply("maximum", x, 0)`.
template <typename... Operands>
Value apply(const char* operation, const Operands&... operands) {
  const Value* some = nullptr;
  const auto note = [&](const auto& operand) {
    if constexpr (std::is_same_v<decltype(operand), const Value&>) some = &operand;
  };
  (note(operands), ...);
  static_assert((std::is_same_v<Operands, Value> || ...), "at least one operand must be a Value");
  const std::vector<whitecap_value> numbers = some->numbers_of({constant(*some, operands)...});
  return {some->pipeline(), whitecap_pipeline_apply, operation, static_cast<int>(numbers.size()), numbers.data()};
}

template <typename A, typename B>
using IfEitherIsValue = std::enable_if_t<std::is_same_v<A, Value> || std::is_same_v<B, Value>, Value>;

template <typename A, typename B>
IfEitherIsValue<A, B> operator+(const A& a, const B& b) {
  return whitecap::apply("add", a, b);
}

template <typename A, typename B>
IfEitherIsValue<A, B> operator-(const A& a, const B& b) {
  return whitecap::apply("subtract", a, b);
}

template <typename A, typename B>
IfEitherIsValue<A, B> operator*(const A& a, const B& b) {
  return whitecap::apply("multiply", a, b);
}

template <typename A, typename B>
IfEitherIsValue<A, B> operator/(const A& a, const B& b) {
  return whitecap::apply("divide", a, b);
}

template <typename A, typename B>
IfEitherIsValue<A, B> operator<(const A& a, const B& b) {
  return whitecap::apply("less", a, b);
}

template <typename A, typename B>
IfEitherIsValue<A, B> operator>(const A& a, const B& b) {
  return whitecap::apply("greater", a, b);
}

inline Value operator-(const Value& x) { return whitecap::apply("negative", x); }
inline Value abs(const Value& x) { return whitecap::apply("absolute", x); }
inline Value conj(const Value& x) { return whitecap::apply("conjugate", x); }
inline Value real(const Value& x) { return whitecap::apply("real", x); }
inline Value imag(const Value& x) { return whitecap::apply("imag", x); }
inline Value sqrt(const Value& x) { return whitecap::apply("sqrt", x); }
inline Value exp(const Value& x) { return whitecap::apply("exp", x); }

inline Value concatenate(const std::vector<Value>& pieces, int axis) {
  if (pieces.empty()) throw Error(WHITECAP_INVALID_ARGUMENT, "there are no values to concatenate");
  const std::vector<whitecap_value> numbers = pieces[0].numbers_of(pieces);
  return {pieces[0].pipeline(), whitecap_pipeline_concatenate, static_cast<int>(numbers.size()), numbers.data(), axis};
}

/// A Fourier transform of a value, with SciPy's default norm. `lengths` may be empty.
template <whitecap_kind Kind, whitecap_direction Direction>
struct FourierTransform {
  Value operator()(const Value& x, const std::vector<int>& axes = {-1}, const Value::Shape& lengths = {}) const {
    if (!lengths.empty() && lengths.size() != axes.size())
      throw Error(WHITECAP_INVALID_ARGUMENT, "a transform needs one length for each axis, or none");
    return x.transform({Kind, Direction, WHITECAP_NORM_BACKWARD, static_cast<int>(axes.size()), axes.data(),
                        lengths.empty() ? nullptr : lengths.data(), nullptr, 0});
  }
};

inline constexpr FourierTransform<WHITECAP_C2C, WHITECAP_FORWARD> fft;
inline constexpr FourierTransform<WHITECAP_C2C, WHITECAP_INVERSE> ifft;
inline constexpr FourierTransform<WHITECAP_R2C, WHITECAP_FORWARD> rfft;
inline constexpr FourierTransform<WHITECAP_C2R, WHITECAP_INVERSE> irfft;

/// A program under construction. Copies share it. A member with no comment is the C function whitecap_pipeline_MEMBER.
class Pipeline {
 public:
  /// A flag for each input or output; empty stands for all.
  using Mask = std::vector<unsigned char>;

  Pipeline() : handle_(handle_of(whitecap_pipeline_destroy, whitecap_pipeline_create)) {}

  static Pipeline load(const std::string& text) { return made(whitecap_pipeline_load, text.c_str()); }

  [[nodiscard]] whitecap_pipeline* get() const { return handle_.get(); }
  [[nodiscard]] std::string save() const { return text_of(whitecap_pipeline_save, get()); }

  [[nodiscard]] Value input(whitecap_dtype dtype, const Value::Shape& shape) const {
    return {handle_, whitecap_pipeline_input, dtype, static_cast<int>(shape.size()), shape.data()};
  }

  [[nodiscard]] Value scalar(whitecap_dtype dtype = WHITECAP_FLOAT64) const {
    return {handle_, whitecap_pipeline_scalar, dtype};
  }
  [[nodiscard]] Value arange(whitecap_dtype dtype, std::int64_t length) const {
    return {handle_, whitecap_pipeline_arange, dtype, length};
  }

  [[nodiscard]] Value constant(whitecap_dtype dtype, double real, double imaginary = 0) const {
    return {handle_, whitecap_pipeline_constant, dtype, real, imaginary};
  }
  [[nodiscard]] Value random(whitecap_distribution_kind kind, whitecap_dtype dtype, const Value::Shape& shape,
                             const Value& seed, const Value& stream, std::int64_t offset = 0) const {
    return {handle_,
            whitecap_pipeline_random,
            kind,
            dtype,
            static_cast<int>(shape.size()),
            shape.data(),
            own(seed),
            own(stream),
            offset};
  }

  void output(const Value& value) const { check(whitecap_pipeline_output(get(), own(value))); }

  /// The types and shapes of its inputs, scalars or outputs.
  [[nodiscard]] std::vector<whitecap_array> arrays(whitecap_role role) const {
    int count = 0;
    check(whitecap_pipeline_list(get(), role, &count, nullptr));
    std::vector<whitecap_value> values(count);
    check(whitecap_pipeline_list(get(), role, &count, values.data()));
    std::vector<whitecap_array> all(count);
    for (int k = 0; k < count; ++k) check(whitecap_pipeline_array(get(), values[k], &all[k]));
    return all;
  }

  /// A PipelinePlan's strides as the C functions take them. Valid until they change.
  [[nodiscard]] std::vector<const std::int64_t*> view_of(const std::vector<Value::Shape>& strides) const {
    std::vector<whitecap_array> all = arrays(WHITECAP_INPUTS);
    for (const whitecap_array& output : arrays(WHITECAP_OUTPUTS)) all.push_back(output);
    std::vector<const std::int64_t*> lists(all.size());
    for (std::size_t k = 0; k < strides.size(); ++k) {
      if (strides[k].empty()) continue;
      if (k >= all.size() || static_cast<int>(strides[k].size()) != all[k].rank)
        throw Error(WHITECAP_INVALID_ARGUMENT,
                    "list " + std::to_string(k) + " of strides does not have its array's rank");
      lists[k] = strides[k].data();
    }
    return lists;
  }

  [[nodiscard]] Pipeline vjp(const Mask& inputs = {}, const Mask& outputs = {}) const {
    return made(whitecap_pipeline_vjp, get(), flags(inputs, WHITECAP_INPUTS), flags(outputs, WHITECAP_OUTPUTS));
  }

  [[nodiscard]] Pipeline jvp(const Mask& inputs = {}) const {
    return made(whitecap_pipeline_jvp, get(), flags(inputs, WHITECAP_INPUTS));
  }

  [[nodiscard]] Pipeline batched(std::int64_t size, const Mask& inputs = {}) const {
    return made(whitecap_pipeline_batched, get(), flags(inputs, WHITECAP_INPUTS), size);
  }

  /// The passes for dense arrays on a target such as "sm_90"; an empty target is the default device's.
  [[nodiscard]] std::string explain(const std::string& target = "", unsigned explain_flags = 0) const {
    return text_of(whitecap_pipeline_explain, get(), nullptr, target.empty() ? nullptr : target.c_str(), explain_flags);
  }

 private:
  [[nodiscard]] whitecap_value own(const Value& value) const {
    if (value.pipeline() != handle_) throw Error(WHITECAP_INVALID_ARGUMENT, "the value belongs to another pipeline");
    return value.get();
  }

  explicit Pipeline(std::shared_ptr<whitecap_pipeline> handle) : handle_(std::move(handle)) {}

  template <typename Function, typename... Arguments>
  static Pipeline made(Function create, Arguments... arguments) {
    return Pipeline(handle_of(whitecap_pipeline_destroy, create, arguments...));
  }

  [[nodiscard]] const unsigned char* flags(const Mask& mask, whitecap_role role) const {
    if (mask.empty()) return nullptr;
    if (mask.size() != arrays(role).size())
      throw Error(WHITECAP_INVALID_ARGUMENT, "a mask needs one flag for each array");
    return mask.data();
  }

  std::shared_ptr<whitecap_pipeline> handle_;
};

/// A pipeline's passes on one device. Copies share it, as may any number of threads and streams.
class PipelinePlan {
 public:
  /// `strides` has a list for each input and then each output. An empty or missing one means dense and row-major.
  PipelinePlan(const Context& context, const Pipeline& pipeline, const std::vector<Value::Shape>& strides = {})
      : handle_(handle_of(whitecap_pipeline_plan_destroy, whitecap_pipeline_plan_create, context.get(), pipeline.get(),
                          pipeline.view_of(strides).data())),
        inputs_(pipeline.arrays(WHITECAP_INPUTS).size()),
        outputs_(pipeline.arrays(WHITECAP_OUTPUTS).size()),
        scalars_(pipeline.arrays(WHITECAP_SCALARS).size()) {}

  [[nodiscard]] whitecap_pipeline_plan* get() const { return handle_.get(); }

  /// Compiles the plan now, so that its first execution does not.
  void prepare() const { check(whitecap_pipeline_plan_prepare(get())); }

  /// Its passes and workspace.
  [[nodiscard]] whitecap_facts facts() const {
    whitecap_facts facts{};
    check(whitecap_pipeline_plan_facts(get(), &facts));
    return facts;
  }

  /// The exact bytes that one execution borrows.
  [[nodiscard]] std::size_t workspace() const { return facts().workspace_bytes; }

  /// The passes as text.
  [[nodiscard]] std::string describe() const { return text_of(whitecap_pipeline_plan_describe, get()); }

  /// Queues the pipeline and returns without waiting.
  void execute(const std::vector<const void*>& inputs, const std::vector<void*>& outputs,
               const std::vector<std::complex<double>>& scalars = {}, whitecap_stream stream = nullptr) const {
    if (inputs.size() != inputs_ || outputs.size() != outputs_ || scalars.size() != scalars_) {
      throw Error(WHITECAP_INVALID_ARGUMENT, "the pipeline has " + std::to_string(inputs_) + " inputs, " +
                                                 std::to_string(outputs_) + " outputs and " + std::to_string(scalars_) +
                                                 " scalars");
    }
    execute({inputs.data(), outputs.data(), reinterpret_cast<const double*>(scalars.data()), stream, nullptr, 0, 0});
  }

  /// The same with the caller's workspace.
  void execute(const whitecap_pipeline_execution& execution) const {
    check(whitecap_pipeline_execute(get(), &execution));
  }

 private:
  std::shared_ptr<whitecap_pipeline_plan> handle_;
  std::size_t inputs_;
  std::size_t outputs_;
  std::size_t scalars_;
};

}  // namespace whitecap

#endif
