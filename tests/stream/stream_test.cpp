#include "tfgraph_lite/stream/stream.hpp"

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/stream/hosted/auto_stream.hpp"
#include "tfgraph_lite/stream/visit.hpp"

namespace stream_test {

using namespace testing;
using proto::sized;
using tfg::Errc;
using tfg::Flow;
using tfg::Format;

std::string describe(const tfg::NodeView& node) {
  std::string text = std::string(node.name()) + "=" + std::string(node.op());
  for (const std::string_view input : node.inputs()) text.append(" ").append(input);
  for (const tfg::AttrView& attr : node.attrs()) {
    text.append(" ").append(attr.key());
    if (const auto tensor = attr.as_tensor()) text += ":" + std::to_string(tensor->shape().element_count());
  }
  return text;
}

/// Writes down each callback. The one whose line is `trigger` returns `reaction`.
struct Log : tfg::Visitor {
  Strings lines;
  std::string trigger;
  Flow reaction = Flow::next;

  Flow add(std::string_view what, std::string_view detail = {}) {
    lines.push_back(std::string(what).append(detail));
    return lines.back() == trigger ? reaction : Flow::next;
  }
  Flow begin_meta_graph() { return add("meta{"); }
  Flow tag(std::string_view text) { return add("tag ", text); }
  Flow signature(const tfg::SignatureView& view) { return add("signature ", view.key()); }
  Flow collection(const tfg::CollectionView& view) { return add("collection ", view.key()); }
  Flow end_meta_graph() { return add("}meta"); }
  Flow node(const tfg::NodeView& view) { return add(describe(view)); }
  Flow versions(const tfg::Versions& found) { return add("versions ", std::to_string(found.producer)); }
  Flow begin_function() { return add("function{"); }
  Flow function_name(std::string_view name) { return add("name ", name); }
  Flow function_input(const tfg::ArgumentView& view) { return add("in ", view.name()); }
  Flow function_output(const tfg::ArgumentView& view) { return add("out ", view.name()); }
  Flow function_node(const tfg::NodeView& view) { return add("inner ", describe(view)); }
  Flow function_return(const tfg::ReturnView& view) { return add("return ", view.source()); }
  Flow function_control_return(const tfg::ReturnView& view) { return add("control ", view.source()); }
  Flow end_function() { return add("}function"); }
};

struct LogWithPayloads : Log {
  void payload(const tfg::PayloadPiece& piece) {
    const std::string label = "payload " + std::string(piece.node) + "." + std::string(piece.attr) + " ";
    if (piece.position == 0) lines.push_back(label);
    REQUIRE(lines.back().size() == label.size() + piece.position);
    lines.back() += piece.bytes.text();
  }
};

/// Feeds chunks of 1 to `longest` bytes, each from memory of its own so that a read past one is caught.
template <class AnyStream>
tfg::Status feed_all(AnyStream& stream, const std::string& bytes, std::size_t longest) {
  Random random(longest);
  for (std::size_t start = 0; start < bytes.size();) {
    const std::vector<char> chunk = collect<char>(std::string_view(bytes).substr(start, 1 + random.below(longest)));
    start += chunk.size();
    if (tfg::Status status = stream.feed(chunk); !status) return status;
  }
  return stream.finish();
}

/// The error's node points into the window, so this gives the error as a line.
template <class V>
std::string run_stream(const std::string& bytes, Format format, V& visitor, std::size_t window_size,
                       std::size_t longest) {
  std::vector<std::byte> window(window_size);
  tfg::Stream stream(format, window, visitor);
  return to_string(feed_all(stream, bytes, longest).error());
}

const std::string kFine = "no error";

std::string two_meta_graphs() {
  const std::string body =
      proto::function_node("neg", "Neg", {"a"}) + proto::returns("b", "neg:y:0") + proto::entry(6, "c", "neg");
  const std::string graph = proto::versions(20) + proto::node("x", "NoOp") + proto::function("f", {"a"}, {"b"}, body) +
                            proto::node("y", "NoOp", {"^x"}) + proto::versions(27);
  return proto::saved_model(
      {proto::meta_graph({"train"}, graph, proto::entry(4, "train_op", "") + proto::entry(5, "go", "")),
       proto::meta_graph({"serve"}, proto::node("z", "NoOp"))});
}

std::string steered(const std::string& trigger, Flow reaction) {
  Log visited;
  visited.trigger = trigger;
  visited.reaction = reaction;
  Log streamed = visited;
  must(tfg::visit(two_meta_graphs(), visited));
  CHECK(run_stream(two_meta_graphs(), Format::saved_model, streamed, 64, 1) == kFine);
  CHECK(streamed.lines == visited.lines);
  std::string joined;
  for (const std::string& line : visited.lines) joined += line + "|";
  return joined;
}

TEST_CASE("callbacks come in stored order, and can skip or stop") {
  const std::string start = "meta{|tag train|x=NoOp|function{|name f|";
  const std::string function = "in a|out b|inner neg=Neg a|return neg:y:0|control neg|";
  const std::string rest = "}function|y=NoOp ^x|collection train_op|signature go|versions 27|}meta|";
  const std::string second = "meta{|tag serve|z=NoOp|versions 0|}meta|";
  CHECK(steered("", Flow::next) == start + function + rest + second);
  CHECK(steered("name f", Flow::skip) == start + rest + second);
  CHECK(steered("name f", Flow::stop) == start);
  CHECK(steered("tag train", Flow::skip) == "meta{|tag train|}meta|" + second);
  CHECK(steered("x=NoOp", Flow::skip) == "meta{|tag train|x=NoOp|}meta|" + second);
  CHECK(steered("meta{", Flow::skip) == "meta{|}meta|meta{|}meta|");
}

TEST_CASE("any chunking of a file gives the visitor what visit gives it") {
  Strings paths = {data_path("odd/saved_model/variables_in_loop_and_branch/saved_model.pb"),
                   data_path("odd/saved_model/partitioned_variable/saved_model.pb")};
  for (const auto& entry : std::filesystem::directory_iterator(data_path("odd/graphdef")))
    paths.push_back(entry.path().string());
  for (const std::string& path : paths) {
    CAPTURE(path);
    const std::string bytes = read_file(path);
    const Format format = must(tfg::detect_format(bytes));
    LogWithPayloads expected;
    Log expected_plain;
    must(tfg::visit(bytes, expected));
    must(tfg::visit(bytes, expected_plain));
    for (const std::size_t longest : {1U, 7U, 300U, 100000U}) {
      LogWithPayloads streamed;
      CHECK(run_stream(bytes, format, streamed, 4096, longest) == kFine);
      CHECK(streamed.lines == expected.lines);
      Log plain;
      CHECK(run_stream(bytes, format, plain, 4096, longest) == kFine);
      CHECK(plain.lines == expected_plain.lines);

      LogWithPayloads detected;  // Every node is taken apart and rebuilt here.
      tfg::AutoStream automatic(detected, {{}, 0, {}});
      must(feed_all(automatic, bytes, longest));
      CHECK(detected.lines == expected.lines);
      CHECK(automatic.format() == format);
    }
  }
}

TEST_CASE("a cut or damaged file gives the same callbacks and error in any chunking") {
  const std::string whole = two_meta_graphs();
  Random random(1);
  for (std::size_t place = 0; place < whole.size(); ++place) {
    std::string damaged = whole;
    damaged[place] = static_cast<char>(random.next());
    for (const std::string& bytes : {whole.substr(0, place), damaged}) {
      Log visited;
      Log streamed;
      const std::string expected = to_string(tfg::visit(bytes, Format::saved_model, visited).error());
      CHECK(run_stream(bytes, Format::saved_model, streamed, 256, 3) == expected);
      CHECK(streamed.lines == visited.lines);
    }
  }
  Log log;
  const tfg::Error error = tfg::visit(whole.substr(0, whole.size() - 1), log).error();
  CHECK(error.code() == Errc::truncated);
  CHECK(error.offset() == whole.size() - 1);
}

TEST_CASE("what a visitor does not ask for is not read") {
  struct : tfg::Visitor {
    int count = 0;
    void node(const tfg::NodeView& /*node*/) { ++count; }
  } nodes;
  const std::string graph = proto::node("x", "NoOp") + sized(2, std::string(500, '\xff'));
  CHECK(run_stream(graph, Format::graph_def, nodes, 16, 50) == kFine);
  CHECK(nodes.count == 1);
}

TEST_CASE("a payload that does not fit goes to its callback, and the node says that it was left out") {
  struct : LogWithPayloads {
    std::vector<bool> left_out;
    void node(const tfg::NodeView& view) { left_out.push_back(must(view.attr("value").as_tensor()).is_left_out()); }
  } log;
  const std::string weights(5000, 'w');
  const std::string graph =
      proto::constant("big", 4, {5000}, sized(4, weights)) + proto::constant("small", 4, {2}, sized(4, "ab"));
  CHECK(run_stream(graph, Format::graph_def, log, 128, 33) == kFine);
  CHECK(log.lines == Strings{"payload big.value " + weights, "payload small.value ab", "versions 0"});
  CHECK(log.left_out == std::vector{true, false});
}

struct InputsInParts : tfg::Visitor {
  Strings inputs, ended;

  void node_part(const tfg::NodeView& part, bool is_last) {
    CHECK(part.op() == "NoOp");
    for (const std::string_view input : part.inputs()) inputs.emplace_back(input);
    if (is_last) ended.push_back(std::string(part.name()) + (part.attr("last").exists() ? " with its attr" : ""));
  }
};

TEST_CASE("a node that is still too large comes in parts, or is an error that gives the size needed") {
  Strings inputs;
  for (int i = 0; i < 300; ++i) inputs.push_back("^input" + std::to_string(i));
  const std::string node = proto::node_def("wide", "NoOp", inputs, proto::int_attr("last", 1));
  const std::string graph = sized(1, node);

  InputsInParts parts;
  CHECK(run_stream(graph, Format::graph_def, parts, 100, 9) == kFine);
  CHECK(parts.inputs == inputs);
  CHECK(parts.ended == Strings{"wide with its attr"});

  Log log;
  CHECK(run_stream(graph, Format::graph_def, log, 100, 9) ==
        "byte offset 3: node 'wide': the stream's window is too small (it needs at least " +
            std::to_string(node.size()) + " bytes)");
  CHECK(run_stream(graph, Format::graph_def, log, node.size(), 9) == kFine);
}

TEST_CASE("a signature that does not fit gives its own size as the size needed") {
  const std::string entry = sized(1, std::string(100, 'k'));
  LogWithPayloads log;
  CHECK(run_stream(sized(5, entry), Format::meta_graph, log, 64, 9) ==
        "byte offset 2: the stream's window is too small (it needs at least 102 bytes)");
  CHECK(run_stream(sized(5, entry), Format::meta_graph, log, entry.size(), 9) == kFine);
}

TEST_CASE("a stream goes past 4 GiB") {
  struct : tfg::Visitor {
    std::uint64_t offset = 0;
    void node(const tfg::NodeView& view) { offset = view.offset(); }
  } last;
  constexpr std::uint64_t kSize = std::uint64_t{5} << 30;
  const std::string chunk(std::size_t{1} << 20, '\0');
  std::byte window[64];
  tfg::Stream stream(Format::graph_def, window, last);
  must(stream.feed(proto::tag(900, 2) + proto::varint(kSize)));
  for (std::uint64_t fed = 0; fed < kSize; fed += chunk.size()) must(stream.feed(chunk));
  must(stream.feed(proto::node("x", "NoOp")));
  CHECK(last.offset == 2 + 5 + kSize + 2);

  const std::uint64_t size = last.offset + proto::node_def("x", "NoOp").size();
  auto finished = stream;
  must(finished.finish());
  auto cut = stream;
  must(cut.feed(proto::tag(1, 2) + proto::varint(kSize)));
  CHECK(cut.finish().error().offset() == size + 6);
  CHECK(cut.finish().error().needed() == size + 6 + kSize);
  const tfg::Error damaged = stream.feed(sized(1, sized(1, "y") + proto::tag(2, 7))).error();
  CHECK(damaged.offset() == size + 2 + 3);
  CHECK(damaged.node() == "y");
}

}  // namespace stream_test
