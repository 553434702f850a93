#pragma once

#include <cstddef>
#include <utility>

#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/eval/detail/evaluation.hpp"

namespace tfgraph_lite::detail::eval {

/// What a formula works on.
struct Operands {
  Ints x, y;            ///< The lanes of its inputs.
  NumberFormat format;  ///< Of the first input, or of the result if there is none.
  Scalar scalar;
  const Ints& numbers;  ///< Whatever else its kernel gave it.
};

/// A recipe that is a plain function from lanes to lanes, which are then rounded or wrapped to the result's dtype.
class Formula final : public Recipe {
 public:
  /// The result starts as zeros, and is not empty.
  using Function = void (*)(const Operands&, Ints& result);

  Formula(Function function, Scalar scalar, Ints numbers)
      : function_(function), scalar_(scalar), numbers_(std::move(numbers)) {}

 private:
  Status fill(Span<const SharedBytes> contents, std::byte* result) const override {
    Operands operands{{}, {}, number_format(inputs.empty() ? type.dtype : inputs[0].dtype()), scalar_, numbers_};
    if (!inputs.empty()) operands.x = load_lanes(contents[0], operands.format);
    if (inputs.size() > 1) operands.y = load_lanes(contents[1], operands.format);
    Ints lanes(to_size(type.shape.element_count()));
    function_(operands, lanes);
    const NumberFormat format = number_format(type.dtype);
    for (std::size_t i = 0; i < lanes.size(); ++i) store_lane(result, i, lanes[i], format);
    return {};
  }

  Function function_;
  Scalar scalar_;
  Ints numbers_;
};

[[gnu::noinline]] inline Tensor by_formula(Evaluation& e, Formula::Function function, DType dtype, const Ints& shape,
                                           Span<const Tensor> inputs, const Ints& numbers,
                                           Scalar scalar = Scalar::add) {
  e.fits(shape, sizeof(Lane));
  for (const Tensor& input : inputs) e.fits(sizes_of(input), sizeof(Lane));
  return e.make(share_new<Formula>(function, scalar, numbers), dtype, shape, inputs);
}

/// A whole number in this format.
inline Lane lane_for(Index number, const NumberFormat& format) {
  return convert(number, number_format(DType::int64), format).value_or(0);
}

}  // namespace tfgraph_lite::detail::eval
