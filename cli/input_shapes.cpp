#include "input_shapes.hpp"

#include <charconv>
#include <optional>

#include "output.hpp"

namespace tfgraph {
namespace {

// Also takes what people paste: `[1, 224, 224, 3]`, `(None, 10)` and `?x10`.
std::optional<tfg::Shape> parse_shape(std::string_view text) {
  std::string bare;
  for (const char c : text) {
    if (!contains("[]() ", {&c, 1})) bare += c;
  }
  std::vector<std::int64_t> sizes;
  for (std::string_view rest = bare; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find_first_of("x,"));
    std::int64_t size = tfg::kUnknownSize;
    const auto [end, code] = std::from_chars(word.data(), word.data() + word.size(), size);
    const bool is_number = code == std::errc() && end == word.data() + word.size() && size >= tfg::kUnknownSize;
    if (!is_number && word != "?" && word != "None") return std::nullopt;
    sizes.push_back(size);
    rest = tail(rest, word.size() + 1);
  }
  return tfg::Shape(sizes);
}

}  // namespace

tfg::Result<tfg::InferOptions> parse_input_shapes(const Arguments& arguments) {
  tfg::InferOptions options;
  for (const std::string& given : arguments.values("input")) {
    const std::size_t equals = given.rfind('=');
    const bool has_name = equals != std::string::npos && equals != 0;
    const std::optional<tfg::Shape> shape = has_name ? parse_shape(given.substr(equals + 1)) : std::nullopt;
    if (!shape) return usage_error("--input takes a name and a shape, as in x=1x224x224x3, not ", in_quotes(given));
    if (!options.input_shapes.emplace(given.substr(0, equals), *shape).second) {
      return usage_error("--input gives ", in_quotes(given.substr(0, equals)), " twice");
    }
  }
  return options;
}

tfg::Result<std::optional<std::size_t>> parse_trace(const Arguments& arguments) {
  const tfg::Result<std::int64_t> trace = arguments.number("trace", 0, 0, INT32_MAX);
  if (!trace) return trace.error();
  return arguments.has("trace") ? std::optional(static_cast<std::size_t>(*trace)) : std::nullopt;
}

tfg::Result<tfg::Selection> parse_selection(const Arguments& arguments) {
  const tfg::Result<tfg::InferOptions> pins = parse_input_shapes(arguments);
  if (!pins) return pins.error();
  const tfg::Result<std::optional<std::size_t>> trace = parse_trace(arguments);
  if (!trace) return trace.error();
  return tfg::Selection{
      arguments.value("signature"), arguments.values("output"), *pins, arguments.value("function"), *trace,
      arguments.has("force-shapes")};
}

void warn_of_mismatches(const tfg::Graph& graph, tfg::Span<const tfg::ShapeMismatch> mismatches) {
  if (mismatches.empty()) return;
  warn(concat("node ", in_quotes(graph.node(mismatches[0].node).name()), ": ", mismatches[0].message,
              mismatches.size() > 1 ? "; tfgraph check lists the others" : ""));
}

}  // namespace tfgraph
