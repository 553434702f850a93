// Replays what tools/generate/record_shapes.py recorded from TensorFlow. docs/contributing.md describes the files.
#include <algorithm>
#include <cstdlib>
#include <set>

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/infer/infer.hpp"

namespace recorded_shapes {
namespace {

using testing::Strings;

Strings split(const std::string& text, char separator) {
  Strings parts;
  for (std::size_t start = 0; !text.empty() && start <= text.size(); start += parts.back().size() + 1) {
    parts.push_back(text.substr(start, text.find(separator, start) - start));
  }
  return parts;
}

int dtype_number(const std::string& name) { return static_cast<int>(tfg::dtype_from_name(name)); }

/// From `*` or `[2,?]`.
tfg::Shape read_shape(const std::string& text) {
  if (text == "*") return {};
  testing::Ints sizes;
  for (const std::string& size : split(text.substr(1, text.find(']') - 1), ',')) {
    sizes.push_back(size == "?" ? -1 : std::stoll(size));
  }
  return tfg::Shape(sizes);
}

std::string encode(const tfg::Shape& shape) {
  return shape.has_rank() ? proto::shape(shape.sizes()) : proto::number(3, 1);
}

/// A string has `~` for each space and `;` for each comma.
std::string unescape(std::string text) {
  std::replace(text.begin(), text.end(), '~', ' ');
  std::replace(text.begin(), text.end(), ';', ',');
  return text;
}

/// A field of an `AttrValue`, or of its list.
std::string attr_item(const std::string& kind, const std::string& text) {
  if (kind == "string") return proto::sized(2, unescape(text));
  if (kind == "int") return proto::number(3, std::stoll(text));
  if (kind == "float") return proto::tag(4, 5) + proto::floats({std::stof(text)});
  if (kind == "bool") return proto::number(5, text == "True" ? 1 : 0);
  if (kind == "type") return proto::number(6, dtype_number(text));
  if (kind == "shape") return proto::sized(7, encode(read_shape(text)));
  return proto::sized(10, proto::sized(1, text));
}

/// From `key=int:3` or `key=ints:3,4`.
std::string read_attr(const std::string& word) {
  const std::size_t equals = word.find('=');
  const std::size_t colon = word.find(':');
  const std::string kind = word.substr(equals + 1, colon - equals - 1);
  const std::string text = word.substr(colon + 1);
  if (kind.back() != 's') return proto::attr(word.substr(0, equals), attr_item(kind, text));
  std::string list;
  for (const std::string& item : split(text, kind == "shapes" ? ']' : ',')) {
    if (!item.empty()) list += attr_item(kind.substr(0, kind.size() - 1), item);
  }
  return proto::attr(word.substr(0, equals), proto::sized(1, list));
}

std::string element(const std::string& dtype, const std::string& text) {
  if (dtype == "float32") return proto::tag(5, 5) + proto::floats({std::stof(text)});
  if (dtype == "string") return proto::sized(8, unescape(text));
  if (dtype == "bool") return proto::number(11, text == "True" ? 1 : 0);
  return proto::number(dtype == "int64" ? 10 : 7, std::stoll(text));
}

/// The graph that a case's heading and one line of inputs describe. The op under test is its last node.
class CaseGraph {
 public:
  CaseGraph(const std::string& op, const Strings& heading, const Strings& slots)
      : word_(std::find(heading.begin(), heading.end(), "(") + 1), slot_(slots.begin()) {
    add_call(op);
    bytes += proto::versions(std::stoi(heading.back()));
  }

  std::string bytes;

 private:
  std::string add(const std::string& op, const Strings& inputs, const std::string& attrs) {
    std::string name = "n" + std::to_string(nodes_++);
    bytes += proto::node(name, op, inputs, attrs);
    return name;
  }

  std::string add_call(const std::string& op) {
    Strings inputs;
    std::string attrs;
    for (std::string word; (word = *word_++) != ")";) {
      if (testing::has(word, "=")) {
        attrs += read_attr(word);
      } else if (word.back() == '(') {
        const Strings op_and_port = split(word.substr(0, word.size() - 1), ':');
        inputs.push_back(add_call(op_and_port[0]) + ":" + op_and_port[1]);
      } else {
        inputs.push_back(add_input(word, *slot_++));
      }
    }
    return add(op, inputs, attrs);
  }

  std::string add_input(const std::string& dtype, const std::string& slot) {
    const tfg::DType base = tfg::base_dtype(tfg::dtype_from_name(dtype));
    const std::string dtype_attr = proto::type_attr("dtype", static_cast<int>(base));
    if (!testing::has(slot, "=")) {
      return add(testing::has(dtype, "_ref") ? "VariableV2" : "Placeholder", {},
                 dtype_attr + read_attr("shape=shape:" + slot));
    }
    const Strings values = split(slot.substr(slot.find('=') + 1), ',');
    if (std::count(values.begin(), values.end(), "?") > 0) {
      Strings parts;
      for (const std::string& value : values) parts.push_back(add_input(dtype, value == "?" ? "[]" : "[]=" + value));
      return add("Pack", parts, read_attr("T=type:" + dtype) + read_attr("N=int:" + std::to_string(parts.size())));
    }
    std::string elements;
    for (const std::string& value : values) elements += element(dtype, value);
    const std::string tensor = proto::tensor(dtype_number(dtype), testing::held(read_shape(slot)).sizes(), elements);
    return add("Const", {}, dtype_attr + proto::attr("value", proto::sized(8, tensor)));
  }

  Strings::const_iterator word_, slot_;
  int nodes_ = 0;
};

/// Whether `ours` knows all that `other` knows.
bool covers(const tfg::Shape& ours, const tfg::Shape& other) {
  const auto knows = [](std::int64_t a, std::int64_t b) { return b == -1 || a == b; };
  return !other.has_rank() ||
         (ours.has_rank() && std::equal(ours.begin(), ours.end(), other.begin(), other.end(), knows));
}

bool agrees(const tfg::Shape& a, const tfg::Shape& b) {
  const auto fits = [](std::int64_t x, std::int64_t y) { return x == -1 || y == -1 || x == y; };
  return !a.has_rank() || !b.has_rank() || std::equal(a.begin(), a.end(), b.begin(), b.end(), fits);
}

/// What is wrong with our answer to one line, or nothing. `truth` is the most that is known of the case's outputs.
std::string fault_in(const std::string& kind, const tfg::Inference& inference, const Strings& answer,
                     const Strings& truth) {
  const bool is_rejected = answer == Strings{"rejected"};
  if (is_rejected) return inference.mismatches().empty() ? "no mismatch is reported" : "";
  if (!inference.mismatches().empty()) return "false mismatch: " + inference.mismatches()[0].message;
  const auto outputs = inference.outputs(static_cast<tfg::NodeId>(inference.graph().node_count() - 1));
  if (outputs.size() != answer.size()) return "wrong number of outputs";
  for (std::size_t port = 0; port < outputs.size(); ++port) {
    const tfg::Shape& ours = outputs[port].shape;
    const tfg::Shape theirs = read_shape(answer[port]);
    if (kind != "weak" && !agrees(ours, theirs)) return "wrong: " + to_string(ours);
    if (kind == "good" && !covers(ours, theirs)) return "vaguer: " + to_string(ours);
    if (kind != "bent" && !agrees(ours, read_shape(truth[port])))
      return "untrue of the full inputs: " + to_string(ours);
  }
  return "";
}

void replay(const std::string& text, std::set<std::string>& ops_tested, std::multiset<std::string>& accepted) {
  Strings heading;
  Strings truth;
  for (const std::string& line : split(text, '\n')) {
    Strings words = split(line, ' ');
    if (line.empty() || line[0] == '#') continue;
    if (line[0] != ' ') {
      heading = words;
      truth.clear();
      continue;
    }
    words.erase(std::remove(words.begin(), words.end(), ""), words.end());
    const auto arrow = std::find(words.begin(), words.end(), "->");
    const Strings answer(arrow + 1, words.end());
    if (truth.empty()) truth = answer;
    // TensorFlow refuses some valid inputs only because it knows too little of them, which is nothing to copy.
    const bool is_rejected = answer == Strings{"rejected"};
    if (is_rejected && words[0] != "bent" && words[0] != "bad") continue;
    for (auto op = heading.begin(); *op != "("; ++op) {
      const tfg::Model model = testing::model_from(CaseGraph(*op, heading, {words.begin() + 1, arrow}).bytes);
      const std::string fault = fault_in(words[0], testing::must(tfg::infer(model)), answer, truth);
      if (is_rejected && words[0] == "bent") {
        if (!fault.empty()) accepted.insert(*op + line.substr(6, line.find(" ->") - 6));
      } else {
        CHECK_MESSAGE(fault.empty(), *op, line, "  ", fault);
      }
      for (const tfg::Node& node : model.graph().nodes()) ops_tested.emplace(node.op());
    }
  }
}

TEST_CASE("every rule gives the shapes that TensorFlow does") {
  const char* other_folder = std::getenv("TFGRAPH_RECORDED_SHAPES");
  const std::string folder = other_folder != nullptr ? other_folder : testing::data_path("../infer/recorded");
  std::set<std::string> ops_tested;
  std::multiset<std::string> accepted;  // Each an op and the inputs of a `bent` line that TensorFlow rejects.
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    replay(testing::read_file(file.path().string()), ops_tested, accepted);
  }

  for (const std::string& line : split(testing::read_file(testing::data_path("../infer/lenient_ops.txt")), '\n')) {
    if (line.empty() || line[0] == '#') continue;
    const auto excused = accepted.find(line);
    CHECK_MESSAGE((excused != accepted.end() || other_folder != nullptr), "take off lenient_ops.txt: ", line);
    if (excused != accepted.end()) accepted.erase(excused);
  }
  for (const std::string& line : accepted) {
    CHECK_MESSAGE(other_folder != nullptr, "accepted, though TensorFlow refuses it: ", line);
  }

  // These need a function library; calls_test.cpp has them.
  ops_tested.insert({"Case", "For", "If", "PartitionedCall", "RemoteCall", "StatefulPartitionedCall", "StatelessCase",
                     "StatelessIf", "StatelessWhile", "While", "_If", "_While", "_Arg"});
  std::size_t rules = 0;
  for (const std::string_view name : tfg::builtin_op_names()) {
    const std::string op(name);
    if (!tfg::has_shape_rule(op)) continue;
    CHECK_MESSAGE(ops_tested.count(op) == 1, op, " has a rule but no case");
    ++rules;
  }
  CHECK(rules > 1100);
}

}  // namespace
}  // namespace recorded_shapes
