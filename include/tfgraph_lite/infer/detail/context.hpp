#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/infer/detail/attrs.hpp"

namespace tfgraph_lite::detail::inference {

/// What a function does with some arguments.
struct Returned {
  std::vector<Fact> facts;    ///< None where it cannot be followed.
  bool is_contested = false;  ///< Whether one of its nodes is.
  bool has_mismatch = false;
};

/// Follows a call into a library function.
class Calls {
 public:
  virtual Returned call(std::string_view function, Span<const Fact> arguments) = 0;

 protected:
  ~Calls() = default;
};

/// What all the rules of one inference share.
struct Environment {
  const OpSet& ops;
  Versions versions;
  Calls& calls;
  /// Whether shapes that the file records still hold. They do not once an input is pinned.
  bool trusts_records = true;
  /// See `InferOptions::is_sound`.
  bool is_sound = false;
  /// Whether to know no more than TensorFlow's import does, so as to reject nothing that it accepts.
  bool is_as_imported = false;
  /// How much more may be stored, counted in small facts.
  std::int64_t room = 0;
};

/// A rule's view of one node. Every call is safe with any index, and after a mismatch, so rules need no early exits:
/// the engine discards the outputs of a rule that met one.
class Context : public Attrs {
 public:
  /// A null input is the back edge of a loop that has not been round yet.
  Context(Environment& environment, const Node& target, Span<const Fact* const> given, Span<Fact> results)
      : Attrs(environment.ops, target), environment_(environment), inputs_(given), outputs_(results) {}

  const Environment& environment() const { return environment_; }
  bool is_as_imported() const { return environment_.is_as_imported; }
  bool is_sound() const { return environment_.is_sound; }

  /// Says that the outputs are inputs of the model.
  void mark_fed() { is_fed_ = true; }
  bool is_fed() const { return is_fed_; }

  /// A fact for each of the node's outputs, or none where the function cannot be followed.
  [[gnu::noinline]] std::vector<Fact> call(std::string_view function, Span<const Fact> arguments) {
    has_called_ = true;
    if (is_as_imported() && !import_follows(function)) return {};
    Returned returned = environment_.calls.call(function, arguments);
    if (returned.has_mismatch && is_as_imported())
      mismatch(detail::concat(in_quotes(function), " cannot take its inputs"));
    if (returned.is_contested && import_follows(function)) dispute_import();
    if (count(returned.facts) != outputs()) returned.facts.clear();
    return std::move(returned.facts);
  }
  bool has_called() const { return has_called_; }

  // Inputs.

  Index inputs() const { return count(inputs_); }
  bool is_pending(Index input) const { return input >= 0 && input < inputs() && inputs_[to_size(input)] == nullptr; }
  const Fact& fact(Index input) const {
    return input >= 0 && input < inputs() && !is_pending(input) ? *inputs_[to_size(input)] : nothing();
  }
  const Shape& in(Index input) const { return fact(input).type.shape; }

  /// An input's shape, which must have this rank.
  [[gnu::noinline]] Shape ranked(Index input, Index rank) {
    if (rank_of(in(input)) == rank) return in(input);
    if (in(input).has_rank()) wrong_rank(input, "", rank);
    return of_rank(rank);
  }
  [[gnu::noinline]] Shape at_least(Index input, Index rank) {
    if (!(maybe_rank(in(input)) < rank)) return in(input);
    wrong_rank(input, "at least ", rank);
    return {};
  }

  [[gnu::noinline]] MaybeInt value(Index input, MaybeInt element = 0) const {
    return is_float(fact(input).type.dtype) ? kUnknown : integer_at(fact(input).values, element);
  }

  /// Whether every element of an input is known.
  [[gnu::noinline]] bool is_constant(Index input) const {
    const Values& values = fact(input).values;
    return values.empty() ? element_count(in(input)) == 0 : !is_in(Value(), values);
  }

  bool has_values(Index first, Index last) const {
    while (first < last && fact(first).values.empty()) ++first;
    return first < last;
  }

  /// The shape that a vector's elements spell out.
  [[gnu::noinline]] Shape shape_in(Index input) const {
    const MaybeInt rank = rank_of(in(input)) == 1 ? at(in(input), 0) : kUnknown;
    if (!(rank <= kMaxRank)) return {};
    ShapeBuilder shape;
    for (Index axis = 0; axis < rank; ++axis) shape.add(value(input, axis));
    return shape.take();
  }

  // Checks.

  /// `shape_in`, for an input that the import reads as a shape.
  [[gnu::noinline]] Shape checked_shape_in(Index input) {
    if (rank_of(in(input)) > 1) wrong_rank(input, "", 1);
    for (Index i = 0; i < count(fact(input).values); ++i) reject_if(value(input, i) < -1, "a size is negative");
    return shape_in(input);
  }
  /// The size that a scalar holds.
  [[gnu::noinline]] MaybeInt size_in(Index input) {
    reject_if(value(input) < 0, "a size is negative");
    return value(input);
  }

  [[gnu::noinline]] void mismatch(std::string message) {
    if (!has_given_up() && !is_beyond_import_) mismatch_ = std::move(message);
    give_up();
  }
  [[gnu::noinline]] bool reject_if(bool is_wrong, const char* message) {
    if (is_wrong) mismatch(message);
    return is_wrong;
  }
  const std::string& mismatch_message() const { return mismatch_; }

  /// Says that TensorFlow's import works out less than this rule does, and so accepts what the rule would not.
  void go_beyond_import() {
    is_beyond_import_ = true;
    if (is_as_imported()) give_up();
  }

  /// Says that on these inputs TensorFlow's shape function may not give what its kernel does, or may refuse them.
  void dispute_import() {
    is_disputed_ = true;
    mark_unique();
    if (is_as_imported()) give_up();
  }
  /// Whether the import may fail at this node or after it, once it is told all that is known here.
  bool is_contested() const { return is_disputed_ || !mismatch_.empty(); }

  /// Two accounts of one size or shape, put together.
  [[gnu::noinline]] MaybeInt same(MaybeInt a, MaybeInt b) {
    if (a != b) mismatch("sizes " + a.text() + " and " + b.text() + " must be equal");
    return a.otherwise(b);
  }
  [[gnu::noinline]] Shape same(const Shape& a, const Shape& b) {
    if (contradict(a, b)) mismatch("shapes " + to_string(a) + " and " + to_string(b) + " must be equal");
    return refined(a, b);
  }

  /// An axis of `shape`, counted from the start.
  [[gnu::noinline]] MaybeInt axis(MaybeInt given, const Shape& shape) {
    const MaybeInt rank = maybe_rank(shape);
    const MaybeInt index = given < 0 ? given + rank : given;
    if (index < 0 || index >= rank) mismatch("there is no axis " + given.text() + " in a rank of " + rank.text());
    return index >= 0 && index < rank ? index : kUnknown;
  }

  // Outputs.

  Index outputs() const { return count(outputs_); }
  [[gnu::noinline]] const Fact& result(Index port) const {
    return has_port(port) ? outputs_[to_size(port)] : nothing();
  }

  /// `values` are kept only if they fill the shape, and the output's dtype is one whose elements are followed.
  [[gnu::noinline]] void out(Index port, Shape shape, Values values = {}) {
    if (!has_port(port)) return;
    Fact& output = outputs_[to_size(port)];
    const bool fits = !values.empty() && is_followed(output.type.dtype) && is_small(shape);
    output.values = fits && element_count(shape) == count(values) ? std::move(values) : Values();
    for (Value& value : output.values) {
      if (output.type.dtype == DType::int32 && value && (*value < INT32_MIN || *value > INT32_MAX)) value.reset();
    }
    output.type.shape = std::move(shape);
    spend(output);
  }
  [[gnu::noinline]] void out(Index port, const Fact& source) {
    out(port, source.type.shape, source.values);
    hold(port, source.contents);
    if (has_port(port)) outputs_[to_size(port)].doubt = source.doubt;
  }
  [[gnu::noinline]] void out_all(const Shape& shape) {
    for (Index port = 0; port < outputs(); ++port) out(port, shape);
  }
  void set_dtype(Index port, DType type) {
    if (has_port(port)) outputs_[to_size(port)].type.dtype = type;
  }

  /// Says what the handle or list at `port` stands for, unless that is too much to copy along every edge.
  [[gnu::noinline]] void hold(Index port, const Contents& contents) {
    if (!has_port(port) || !is_modest(contents)) return;
    outputs_[to_size(port)].contents = contents;
    spend(outputs_[to_size(port)]);
  }

  /// Whether the outputs so far have passed the limit on memory. No more are taken then.
  bool is_full() const { return spent_ > environment_.room; }
  std::int64_t room_needed() const { return spent_; }

  static const Fact& nothing() {
    static const Fact unknown;
    return unknown;
  }

 private:
  /// The import looks into the function of a plain call, but not into a branch or a loop.
  [[gnu::noinline]] bool import_follows(std::string_view function) {
    return (op() == function || is_one_of("PartitionedCall StatefulPartitionedCall")) &&
           !stated_attr("_disable_call_shape_inference").as_bool().value_or(false);
  }

  bool has_port(Index port) const { return port >= 0 && port < outputs() && !is_full(); }
  void spend(const Fact& output) { spent_ += extra_weight(output); }

  [[gnu::noinline]] void wrong_rank(Index input, const char* qualifier, Index rank) {
    mismatch(detail::concat("input ", input, " must have rank ", qualifier, rank));
  }

  Environment& environment_;
  Span<const Fact* const> inputs_;
  Span<Fact> outputs_;
  std::string mismatch_;
  std::int64_t spent_ = 0;
  bool is_beyond_import_ = false, is_disputed_ = false, is_fed_ = false, has_called_ = false;
};

}  // namespace tfgraph_lite::detail::inference
