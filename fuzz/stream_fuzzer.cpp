// `Stream`, `AutoStream` and `SkeletonStream` against `visit` and `verify`, under chosen chunks, windows and `Flow`s.
// Decoded tensors against `values`.
// seeds: fuzz/seeds/*.pb tests/data/odd/graphdef/*.pb
// flags: -max_len=5000
#include <optional>

#include "support/decoded.hpp"
#include "support/streaming.hpp"
#include "support/transcript.hpp"
#include "tfgraph_lite/stream/hosted/skeleton.hpp"
#include "tfgraph_lite/stream/stream.hpp"
#include "tfgraph_lite/stream/visit.hpp"

namespace stream_fuzzer {

using fuzz::require;
using tfg::Flow;

/// What to answer to one callback, counted from 1. All others go on.
struct Interruption {
  std::size_t at = 0;
  Flow flow = Flow::next;
};

struct Record {
  fuzz::Transcript events;                         // All but the values in tensor attrs.
  std::vector<std::optional<std::string>> values;  // Of each tensor attr, unless they were left out.
  tfg::Error error;

  bool ok() const { return error.code() == tfg::Errc::ok; }
};

/// Wants all but payloads and parts, so ordinary nodes take the fast path.
struct Recorder : tfg::Visitor {
  Interruption interruption;
  bool notes_offsets = true;
  Record record;

  Flow begin_meta_graph() { return note("\nbegin meta graph"); }
  Flow tag(std::string_view text) { return note("\ntag", text); }
  Flow signature(const tfg::SignatureView& view) { return note(view); }
  Flow collection(const tfg::CollectionView& view) { return note(view); }
  Flow end_meta_graph() { return note("\nend meta graph"); }
  Flow node(const tfg::NodeView& view) { return take_part("\nnode", view, true); }
  Flow versions(const tfg::Versions& numbers) { return note("\nversions", numbers); }
  Flow begin_function() { return note("\nbegin function"); }
  Flow function_name(std::string_view name) { return note("\nname", name); }
  Flow function_input(const tfg::ArgumentView& view) { return note("\ninput", view); }
  Flow function_output(const tfg::ArgumentView& view) { return note("\noutput", view); }
  Flow function_node(const tfg::NodeView& view) { return take_part("\nfunction node", view, true); }
  Flow function_return(const tfg::ReturnView& view) { return note("\nreturn", view); }
  Flow function_control_return(const tfg::ReturnView& view) { return note("\ncontrol return", view); }
  Flow end_function() { return note("\nend function"); }

 protected:
  template <class... Parts>
  Flow note(const Parts&... parts) {
    record.events.add(parts...);
    if (++count_ != interruption.at) return Flow::next;
    node_ = {};
    return interruption.flow;
  }

  // A node is noted in the same way whether it comes whole or in parts.
  Flow take_part(std::string_view kind, const tfg::NodeView& part, bool is_last) {
    for (const std::string_view input : part.inputs()) node_.inputs.add(input);
    for (const tfg::AttrView& attr : part.attrs()) take_attr(attr);
    if (!is_last) return Flow::next;
    const Pending whole = std::exchange(node_, {});
    record.values.insert(record.values.end(), whole.values.begin(), whole.values.end());
    return note(kind, notes_offsets ? part.offset() : 0, part.name(), part.op(), whole.inputs.text, whole.attrs.text);
  }

 private:
  struct Pending {
    fuzz::Transcript inputs, attrs;
    std::vector<std::optional<std::string>> values;
  };

  void take_attr(const tfg::AttrView& attr) {
    const tfg::Result<tfg::TensorView> tensor = attr.as_tensor();
    if (!tensor) return void(node_.attrs.add(attr));
    node_.attrs.add(attr.key(), tensor->dtype(), tensor->shape());
    node_.values.push_back(tensor->is_left_out() ? std::nullopt : std::optional(fuzz::transcript(*tensor)));
  }

  Pending node_;
  std::size_t count_ = 0;
};

/// Wants payloads and parts too.
struct FullRecorder : Recorder {
  Flow node_part(const tfg::NodeView& part, bool is_last) { return take_part("\nnode", part, is_last); }
  Flow function_node_part(const tfg::NodeView& part, bool is_last) {
    return take_part("\nfunction node", part, is_last);
  }
  Flow payload(const tfg::PayloadPiece& piece) {
    require(piece.position == run_.size(), "the pieces of a run come in order");
    run_ += piece.bytes.text();
    if (run_.size() != piece.size) return Flow::next;
    return note("\npayload", piece.node, piece.attr, piece.field, std::exchange(run_, {}));
  }

 private:
  std::string run_;
};

void require_alike(const Record& streamed, const Record& whole, bool may_leave_out) {
  fuzz::require_same(streamed.events.text, whole.events.text, "the same callbacks come");
  require(streamed.error.code() == whole.error.code(), "the same error");
  require(streamed.error.offset() == whole.error.offset(), "an error is at the same place");
  require(streamed.values.size() == whole.values.size(), "as many tensors");
  for (std::size_t i = 0; i < whole.values.size(); ++i) {
    require(streamed.values[i] == whole.values[i] || (may_leave_out && !streamed.values[i]), "the same values");
  }
}

template <class Stream>
tfg::Status stream_in_chunks(Stream& stream, fuzz::Input& input) {
  const tfg::Status fed = fuzz::feed_in_chunks(stream, input);
  tfg::Status finished = stream.finish();
  require(stream.is_done(), "a finished stream is done");
  require(fed || fed.error().code() == finished.error().code(), "an error stays");
  return finished;
}

template <class V>
class Comparison {
 public:
  Comparison(fuzz::Input& input, tfg::Format format) : input_(input), format_(format) {
    if (input.below(4) == 1) fresh_.interruption = {1 + input.below(40), input.flip() ? Flow::skip : Flow::stop};
    V visitor = fresh_;
    visited_ = keep(visitor, tfg::visit(input.bytes(), format, visitor));
    is_valid_ = static_cast<bool>(tfg::verify(input.bytes(), format));
    is_valid_ &= visited_.error.code() != tfg::Errc::wrong_format;
    require(!is_valid_ || visited_.ok(), "visit accepts what verify accepts");
  }

  void check_stream() {
    const std::size_t size =
        input_.below(8) == 1 ? input_.bytes().size() : 16 * input_.below(3) + fuzz::choose_size(input_, 9);
    const Record chunked = streamed(size, true);
    require_alike(chunked, streamed(size, false), false);
    if (chunked.error.code() == tfg::Errc::window_too_small) {
      require(chunked.error.needed() > size, "a window that is too small needs to be larger");
      const Record again = streamed(static_cast<std::size_t>(chunked.error.needed()), false);
      require(again.error.code() != tfg::Errc::window_too_small || again.error.needed() > chunked.error.needed(),
              "the size needed gets a stream further");
    } else if (is_valid_ && chunked.error.code() != tfg::Errc::wrong_format) {  // It refuses a very long first op.
      require_alike(chunked, visited_, size < input_.bytes().size());
    }
  }

  void check_auto_stream() {
    tfg::StreamOptions options;
    options.whole_node_bytes = fuzz::choose_size(input_, 9);
    if (input_.flip()) options.format = format_;
    V visitor = fresh_;
    tfg::AutoStream<V> stream(visitor, options);
    const Record record = keep(visitor, stream_in_chunks(stream, input_));
    if (!is_valid_ || record.error.code() == tfg::Errc::wrong_format) return;
    if (tfg::detect_format(input_.bytes())) require(stream.format().has_value(), "a stream detects what a file does");
    if (stream.format() == format_) require_alike(record, visited_, true);
  }

 private:
  static Record keep(V& visitor, const tfg::Status& status) {
    fuzz::touch(status.error().node());
    visitor.record.error = status.error().in_node({});
    return std::move(visitor.record);
  }

  Record streamed(std::size_t window_size, bool in_chunks) {
    std::vector<std::byte> window(window_size);
    V visitor = fresh_;
    tfg::Stream<V> stream(format_, window, visitor);
    if (in_chunks) return keep(visitor, stream_in_chunks(stream, input_));
    static_cast<void>(stream.feed(input_.bytes()));
    return keep(visitor, stream.finish());
  }

  fuzz::Input& input_;
  tfg::Format format_;
  V fresh_;
  Record visited_;
  bool is_valid_ = false;
};

template <class V>
void check_streams(fuzz::Input& input, tfg::Format format) {
  Comparison<V> comparison(input, format);
  input.below(4) == 1 ? comparison.check_auto_stream() : comparison.check_stream();
}

void check_skeleton(fuzz::Input& input, tfg::Format format) {
  tfg::StreamOptions options;
  options.format = format;
  options.whole_node_bytes = fuzz::choose_size(input, 9);
  tfg::SkeletonStream stream(options);
  const tfg::Status fed = fuzz::feed_in_chunks(stream, input);
  const tfg::Result<std::string> skeleton = stream.finish();
  require(fed || !skeleton, "an error stays");
  require(!skeleton == !tfg::verify(input.bytes(), format), "a skeleton is made of just what verify accepts");
  if (!skeleton) return fuzz::touch(skeleton.error().node());
  Recorder from_skeleton;
  Recorder from_input;
  from_skeleton.notes_offsets = from_input.notes_offsets = false;
  const tfg::Status visited = tfg::visit(input.bytes(), format, from_input);
  if (visited.error().code() == tfg::Errc::wrong_format) return;
  require(visited && tfg::visit(*skeleton, format, from_skeleton), "both are valid");
  require_alike(from_skeleton.record, from_input.record, true);
}

/// Keeps nodes in the window too.
struct TensorsAndParts : decoded::FromStream {
  static void node_part(const tfg::NodeView& /*part*/, bool /*is_last*/) {}
};

template <class V>
void check_tensors(fuzz::Input& input, tfg::Format format) {
  tfg::Limits limits;
  limits.max_tensor_bytes = 1 << 14;
  std::vector<std::byte> window(input.flip() ? 512 : 32 + fuzz::choose_size(input, 12));
  V streamed;
  tfg::Stream<V> stream(format, window, streamed, limits);
  const tfg::Errc code = stream_in_chunks(stream, input).error().code();
  require(streamed.is_in_order, "a tensor's pieces come in order");

  decoded::FromViews expected;
  expected.max_size = limits.max_tensor_bytes;
  if (!tfg::verify(input.bytes(), format) || !tfg::visit(input.bytes(), format, expected)) return;
  const bool is_beyond_window =
      code == tfg::Errc::out_of_order || code == tfg::Errc::window_too_small || code == tfg::Errc::wrong_format;
  if (is_beyond_window && window.size() < input.bytes().size()) return;
  require((code != tfg::Errc::ok) == expected.has_bad_tensor, "a stream decodes just what `values` does");
  require(code != tfg::Errc::ok || streamed.tensors == expected.tensors, "the same tensors");
}

}  // namespace stream_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace stream_fuzzer;
  fuzz::Input input(data, size);
  const tfg::Format format = fuzz::choose_format(input);
  const std::size_t check = input.below(8);
  if (check < 2) check_streams<Recorder>(input, format);
  if (check == 2 || check == 3) check_streams<FullRecorder>(input, format);
  if (check == 4) check_skeleton(input, format);
  if (check == 5 || check == 6) check_tensors<decoded::FromStream>(input, format);
  if (check == 7) check_tensors<TensorsAndParts>(input, format);
  return 0;
}
