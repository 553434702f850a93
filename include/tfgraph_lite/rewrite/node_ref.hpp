#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/model/program.hpp"
#include "tfgraph_lite/ops/traits.hpp"
#include "tfgraph_lite/rewrite/attr_value.hpp"

namespace tfgraph_lite {
namespace detail {
class Overlay;
struct Handles;

/// Points at one body of a `MutableGraph`, and keeps all of its bodies alive.
class Hold {
 public:
  Hold() = default;
  Hold(Overlay* body, std::size_t* holders) : body_(body), holders_(holders) { ++*holders_; }
  Hold(const Hold& other) : body_(other.body_), holders_(other.holders_) {
    if (holders_ != nullptr) ++*holders_;
  }
  Hold(Hold&& other) noexcept
      : body_(std::exchange(other.body_, nullptr)), holders_(std::exchange(other.holders_, nullptr)) {}
  Hold& operator=(Hold other) noexcept {
    std::swap(body_, other.body_);
    std::swap(holders_, other.holders_);
    return *this;
  }
  ~Hold() {
    if (holders_ != nullptr) let_go();
  }

  Overlay* get() const { return body_; }

 private:
  void let_go();

  Overlay* body_ = nullptr;
  std::size_t* holders_ = nullptr;
};

}  // namespace detail

class MutableGraph;
class TensorRef;
struct Use;

/// A node of a `MutableGraph`, which it keeps alive. Views that it gives are valid for as long as the graph is.
/// One that is false, because there is no such node or it was erased, has no name, attrs or edges; changing one that
/// `find` gave, or that was erased, fails the commit.
class NodeRef {
 public:
  NodeRef() = default;

  explicit operator bool() const;
  bool operator==(const NodeRef& other) const {
    return id_ == other.id_ && (id_ == kNoNode || body_.get() == other.body_.get());
  }
  bool operator!=(const NodeRef& other) const { return !(*this == other); }

  /// A stored node has the id that it has in its index. No id is used twice in a body.
  NodeId id() const { return id_; }
  std::string_view name() const;
  std::string_view op() const;
  std::string_view device() const;
  OpTraits traits() const;
  /// Whether it has one of these ops and is not fed, so that it gives what its op does. Match nodes with this.
  bool computes(std::initializer_list<std::string_view> ops) const;
  /// Whether it stands for one of a function's arguments.
  bool is_argument() const;
  /// Whether something outside the graph names it, so that it stays and keeps its name.
  bool is_root() const;
  /// Whether the caller may feed it, so that nothing can be assumed of its value.
  bool is_fed() const;
  /// Whether it may follow a Switch or an Enter, and so run many times or never.
  bool is_in_flow() const;
  /// Whether it may do more than give its outputs, so that in a function it is run even if no result needs it.
  bool has_side_effect() const;
  /// Whether it, or a node that it depends on, has an effect: a check, a write, a seeded draw, or a read that a write
  /// may follow. Answers are cached, so this and the next may stay true once an edit has removed the effect.
  bool follows_effect() const;
  /// Whether a dependency on it must be kept, for an effect or to stay in a branch or loop of TensorFlow 1.
  bool is_needed_as_control() const;

  /// An attr, or else its op's default.
  AttrView attr(std::string_view key) const;
  /// Only those that the node states, one for each key.
  AttrView stated_attr(std::string_view key) const;
  std::vector<AttrView> attrs() const;
  /// Its name, op and attrs as they are now, for what takes a view, such as `evaluate`. Do not trust its inputs.
  NodeView view() const;
  /// The functions that it names.
  std::vector<Call> calls() const;

  /// Its data inputs. `input` is false past the last.
  std::size_t input_count() const;
  TensorRef input(std::size_t slot) const;
  std::vector<TensorRef> inputs() const;
  /// The nodes on which it has a control dependency, and those that have one on it.
  std::vector<NodeRef> controls() const;
  std::vector<NodeRef> waiters() const;
  std::size_t control_count() const;
  bool has_controls() const { return control_count() != 0; }
  /// -1 if its op, or an attr that counts, is unknown.
  std::int32_t output_count() const;
  TensorRef output(std::int32_t port = 0) const;
  /// Those of its outputs that are read, by a node or from outside.
  std::vector<TensorRef> outputs_in_use() const;

  // Edits for a pass, which must keep the graph's results. The node keeps its name and readers. Where it stops reading
  // a tensor, it gets the control dependencies that `MutableGraph::controls_for` gives, so no effect is lost.

  /// Takes another op and these inputs, and only the attrs that those imply. A new constant joins its branch and loop.
  const NodeRef& replace_with(std::string_view op, const std::vector<TensorRef>& tensors) const;
  /// For a node whose one output equals `tensor`. It stays as an Identity if it is a root or has control dependencies.
  void replace_with(const TensorRef& tensor) const;
  /// Becomes a Const.
  void replace_with(const Tensor& value) const;
  const NodeRef& replace_input(std::size_t slot, const TensorRef& tensor) const;
  /// Reads a constant: the old one with a new value, if only it reads that, or else a new one called `NAME/role`.
  const NodeRef& replace_input(std::size_t slot, const Tensor& value, std::string_view role = "value") const;

  // Edits that do only what they say.

  /// A new constant takes the control dependencies of a constant that it replaces, to stay in its branch and loop.
  const NodeRef& set_input(std::size_t slot, const TensorRef& tensor) const;
  /// On a node that was added or took another op, this also gives the type and count attrs that you have not set.
  const NodeRef& set_inputs(const std::vector<TensorRef>& tensors) const;
  const NodeRef& add_control(const NodeRef& source) const;
  const NodeRef& set_controls(const std::vector<NodeRef>& sources) const;
  const NodeRef& set_attr(std::string_view key, const AttrValue& value) const;
  const NodeRef& remove_attr(std::string_view key) const;
  const NodeRef& set_device(std::string_view device) const;
  /// Takes another op and these inputs, and only the attrs that those imply. It keeps its name, device, control edges
  /// and readers.
  const NodeRef& become(std::string_view op, const std::vector<TensorRef>& tensors) const;
  const NodeRef& become(std::string_view op) const;
  /// Takes this name from any node but a root, which gets a numbered one. Readers and colocation follow.
  const NodeRef& rename(std::string_view name) const;

 private:
  friend struct detail::Handles;

  NodeRef(detail::Hold body, NodeId node_id) : body_(std::move(body)), id_(node_id) {}

  detail::Hold body_;
  NodeId id_ = kNoNode;
};

/// One output of a node of a `MutableGraph`.
class TensorRef {
 public:
  TensorRef() = default;
  TensorRef(NodeRef producer, std::int32_t output) : node_(std::move(producer)), port_(output) {}

  explicit operator bool() const { return static_cast<bool>(node_); }
  bool operator==(const TensorRef& other) const { return node_ == other.node_ && port_ == other.port_; }
  bool operator!=(const TensorRef& other) const { return !(*this == other); }

  NodeRef node() const { return node_; }
  /// Below `kControlPort` in a function, where the op's definition is lacking; each such output has its own number.
  std::int32_t port() const { return port_; }
  /// `DType::invalid` if its op's definition does not tell.
  DType dtype() const;
  /// Where it is read. It costs as many steps as there are.
  std::vector<Use> uses() const;

 private:
  NodeRef node_;
  std::int32_t port_ = 0;
};

/// One reading of a tensor.
struct Use {
  NodeRef node;          ///< False where the tensor is a root, or a result of its function.
  std::size_t slot = 0;  ///< Which of its inputs, or which result.
};

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/node_ref.ipp"
#endif
