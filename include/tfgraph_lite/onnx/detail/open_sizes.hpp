#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/function_ref.hpp"
#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/onnx/detail/build/graph.hpp"

namespace tfgraph_lite::detail::lowering {

/// Finds which open sizes of a graph's inputs and outputs are equal, by trying numbers for the inputs' in shape
/// inference. That only decides their names.
class OpenSizes {
 public:
  struct End {
    std::string tensor, name;
    Shape shape;
  };

  /// The first `input_count` are the inputs.
  OpenSizes(const Model& model, std::vector<End> ends, std::size_t input_count)
      : model_(model), ends_(std::move(ends)), node_count_(model.graph().node_count()) {
    for (const FunctionView& function : model.functions()) node_count_ += function.nodes().count();
    for (std::size_t end = 0; end < ends_.size(); ++end) {
      for (std::size_t axis = 0; axis < ends_[end].shape.sizes().size(); ++axis) {
        if (ends_[end].shape[axis] < 0) sizes_.push_back({end, axis, sizes_.size()});
      }
      if (end + 1 == input_count) given_ = sizes_.size();
    }
  }

  /// For each end, a name for each axis that is open. The first input's first is `batch`.
  std::vector<std::vector<std::string>> names() {
    for (std::size_t size = 1; size < given_ && !is_spent(); ++size) sizes_[size].same = first_equal_to(size);
    work_ = 0;
    for (std::size_t size = 0; size < given_ && given_ < sizes_.size() && !is_spent(); ++size) {
      if (sizes_[size].same == size) follow(size);
    }
    std::vector<std::vector<std::string>> all;
    for (const End& end : ends_) all.emplace_back(end.shape.sizes().size());
    for (const Size& size : sizes_) {
      const Size& first = sizes_[size.same];
      const bool is_batch = size.same == 0 && given_ > 0 && first.axis == 0;
      all[size.end][size.axis] = is_batch ? "batch" : concat(ends_[first.end].name, "_", first.axis);
    }
    return all;
  }

 private:
  struct Size {
    std::size_t end, axis, same;
  };

  static constexpr Index kRound = 3 << 10;

  // Equal sizes all take the number of the first. Nothing if the graph rules the numbers out.
  std::optional<Inference> infer_with(FunctionRef<Index(std::size_t)> number_of) {
    work_ += node_count_;
    InferOptions options;
    options.is_sound = true;
    for (std::size_t index = 0; index < given_; ++index) {
      const End& end = ends_[sizes_[index].end];
      if (const Index number = number_of(sizes_[index].same); number != kUnknownSize)
        options.input_shapes.emplace(end.tensor, end.shape).first->second[sizes_[index].axis] = number;
    }
    Result<Inference> found = infer(model_, options);
    if (!found || !misfits_of(*found).empty()) return std::nullopt;
    return *std::move(found);
  }

  // The sizes that are left then keep names of their own.
  bool is_spent() const { return work_ > (std::size_t{1} << 20); }

  // If it can differ from all the earlier ones at once, they need not be tried one by one.
  std::size_t first_equal_to(std::size_t size) {
    if (infer_with(
            [&](std::size_t each) { return each <= size ? kRound * static_cast<Index>(each + 1) : kUnknownSize; }))
      return size;
    for (std::size_t other = 0; other < size && !is_spent(); ++other) {
      if (sizes_[other].same == other && sizes_[other].end != sizes_[size].end && must_be_equal(other, size))
        return other;
    }
    return size;
  }

  // Sizes that only broadcast are not equal, since one may be 1.
  bool must_be_equal(std::size_t a, std::size_t b) {
    const auto fit = [&](Index first, Index second) {
      return infer_with([&](std::size_t each) { return each == a   ? first
                                                       : each == b ? second
                                                                   : kUnknownSize; })
          .has_value();
    };
    return !fit(kRound, 2 * kRound) && !fit(2 * kRound, kRound) && !fit(1, kRound) && !fit(kRound, 1) &&
           fit(kRound, kRound) && fit(2 * kRound, 2 * kRound);
  }

  // An output's size equals an input's if it does for 1, a prime, and a number with many factors, where those fit.
  void follow(std::size_t given) {
    std::vector<int> matches(sizes_.size());
    int fitting = 0;
    for (const Index number : {Index{1}, Index{1000003}, kRound}) {
      const std::optional<Inference> found =
          infer_with([&](std::size_t each) { return each == given ? number : kUnknownSize; });
      fitting += found ? 1 : 0;
      for (std::size_t index = given_; found && index < sizes_.size(); ++index) {
        const Shape& shape = found->type_of(found->graph().find_tensor(ends_[sizes_[index].end].tensor)).shape;
        matches[index] += at(shape.sizes(), static_cast<Index>(sizes_[index].axis)) == number ? 1 : 0;
      }
    }
    for (std::size_t index = given_; index < sizes_.size() && fitting > 0; ++index) {
      if (matches[index] == fitting && sizes_[index].same == index) sizes_[index].same = given;
    }
  }

  const Model& model_;
  std::vector<End> ends_;
  std::vector<Size> sizes_;  // The first `given_` are the inputs'.
  std::size_t node_count_, given_ = 0, work_ = 0;
};

}  // namespace tfgraph_lite::detail::lowering
