// Prints a model's inputs with their dtypes and shapes, its likely outputs and its op counts, from one pass.

#include "receive.hpp"

namespace {

constexpr std::size_t kMaxInputs = 16;
constexpr std::ptrdiff_t kMaxRank = 8;

/// What the index does not keep of an input.
struct InputType {
  tfg::DType dtype = tfg::DType::invalid;
  std::ptrdiff_t rank = -1;
  std::int64_t sizes[kMaxRank] = {};
};

/// Indexes a graph, and notes the types of its inputs as they pass.
class Inspector : public tfg::Indexer {
 public:
  Inspector(tfg::Arena& arena, tfg::Span<InputType> input_types) : Indexer(arena), input_types_(input_types) {}

  tfg::Flow node(const tfg::NodeView& whole) { return node_part(whole, true); }

  tfg::Flow node_part(const tfg::NodeView& part, bool is_last) {
    if (tfg::is_input_op(part.op())) {
      status_ = input_count_ < input_types_.size() ? read_type(part, input_types_[input_count_]) : too_large();
      if (!status_) return tfg::Flow::stop;
      if (is_last) ++input_count_;
    }
    return Indexer::node_part(part, is_last);
  }

  void versions(const tfg::Versions& stated) { versions_ = stated; }

  /// What `shape {}` means is known only now, as the versions follow the nodes.
  bool has_rank(const tfg::Node& input, const InputType& type) const {
    return type.rank > 0 || (type.rank == 0 && (input.op() != "Placeholder" || versions_.empty_shape_is_scalar()));
  }

  tfg::Result<tfg::Graph> finish() { return status_ ? Indexer::finish() : status_.error(); }

 private:
  static tfg::Status too_large() { return tfg::Error(tfg::Errc::too_large); }

  static tfg::Status read_type(const tfg::NodeView& part, InputType& type) {
    if (const tfg::AttrView attr = part.attr("dtype"); attr.kind() != tfg::AttrKind::missing) {
      const tfg::Result<tfg::DType> dtype = attr.as_dtype();
      if (!dtype) return dtype.error();
      type.dtype = *dtype;
    }
    if (const tfg::AttrView attr = part.attr("shape"); attr.kind() != tfg::AttrKind::missing) {
      const tfg::Result<tfg::ShapeView> shape = attr.as_shape();
      if (!shape) return shape.error();
      if (shape->rank() > kMaxRank) return too_large();
      type.rank = shape->rank();
      std::int64_t* kept = type.sizes;
      for (const std::int64_t size : *shape) *kept++ = size;
    }
    return {};
  }

  tfg::Span<InputType> input_types_;
  std::size_t input_count_ = 0;
  tfg::Versions versions_;
  tfg::Status status_;
};

/// `float32[?, 10]`, with `[...]` for an unknown rank.
void print_type(const InputType& type, bool has_rank) {
  const std::string_view dtype = tfg::dtype_name(type.dtype);
  board::print(dtype.empty() ? "?" : dtype, has_rank ? "[" : "[...");
  for (std::ptrdiff_t axis = 0; axis < type.rank; ++axis) {
    if (axis != 0) board::print(", ");
    if (type.sizes[axis] < 0) {
      board::print("?");
    } else {
      board::print(type.sizes[axis]);
    }
  }
  board::print("]");
}

/// In order of first use. A graph that fits the arena is small enough to search again for each op.
void print_op_counts(const tfg::Graph& graph) {
  for (const tfg::Node& node : graph.nodes()) {
    const auto alike = graph.nodes_with_op(node.op());
    if (alike.front() == node) board::print("op ", node.op(), " ", alike.count(), "\n");
  }
}

int fail(const tfg::Error& error) {
  board::print("error: ", error.cause());
  if (error.offset() != tfg::Error::kNoOffset) board::print(", at byte ", static_cast<std::int64_t>(error.offset()));
  board::print("\n");
  return 1;
}

}  // namespace

int run() {
  static std::byte memory[52 * 1024];
  tfg::Arena arena(memory);
  const tfg::Result<tfg::Span<InputType>> input_types = arena.allocate<InputType>(kMaxInputs);
  if (!input_types) return fail(input_types.error());

  Inspector inspector(arena, *input_types);
  if (const tfg::Status status = receive_model(inspector); !status) return fail(status.error());
  const tfg::Result<tfg::Graph> graph = inspector.finish();
  if (!graph) return fail(graph.error());

  const InputType* type = input_types->begin();
  for (const tfg::Node& input : tfg::input_nodes(*graph)) {
    board::print("input ", input.name(), ":0 ");
    print_type(*type, inspector.has_rank(input, *type));
    board::print("\n");
    ++type;
  }
  for (const tfg::Node& output : tfg::output_nodes(*graph)) board::print("output ", output.name(), ":0\n");
  print_op_counts(*graph);
  return 0;
}
