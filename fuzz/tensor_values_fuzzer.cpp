// Every way of reading a constant gives the same values, and an export is as long as it says.
// seeds: tests/data/odd/graphdef/every_constant_form.pb tests/data/odd/graphdef/packed_and_unpacked.pb
// seeds: tests/data/tensors/*.pb
#include "tfgraph_lite/view/tensor_values.hpp"

#include <string>
#include <vector>

#include "support/bundle.hpp"
#include "support/fuzz.hpp"
#include "tfgraph_lite/io/load.hpp"
#include "tfgraph_lite/view/model.hpp"
#include "tfgraph_lite/weights/safetensors.hpp"

namespace tensor_values_fuzzer {

using fuzz::require;

template <class T>
std::vector<T> read_every_way(const tfg::TensorView& tensor) {
  const auto lazy = tfg::values<T>(tensor);
  if (!lazy) return {};
  std::vector<T> copied(lazy->size());
  require(tfg::copy_values<T>(tensor, copied).value_or({}).size() == copied.size(), "all the values are copied");
  std::vector<T> walked(lazy->begin(), lazy->end());
  if constexpr (std::is_same_v<T, std::string_view>) {
    require(walked == copied, "walking and copying give the same strings");
  } else {
    const auto text = [](tfg::Span<const T> all) { return tfg::Bytes(all.data(), all.size() * sizeof(T)).text(); };
    fuzz::require_same(text(walked), text(copied), "walking and copying give the same numbers");
    fuzz::require_same(text(tfg::values_in_place<T>(tensor).value_or(copied)), text(copied),
                       "so does reading in place");
  }
  return walked;
}

template <class Unsigned>
std::string raw_content(const tfg::TensorView& tensor) {
  std::string content;
  for (const auto raw : read_every_way<tfg::RawBits<Unsigned>>(tensor)) {
    content += bundle::little_endian(raw.bits, sizeof(Unsigned));
  }
  return content;
}

std::string rebuilt_content(const tfg::TensorView& tensor) {
  std::string lengths;
  std::string rest = raw_content<std::uint8_t>(tensor) + raw_content<std::uint16_t>(tensor) +
                     raw_content<std::uint32_t>(tensor) + raw_content<std::uint64_t>(tensor);
  for (const std::string_view text : read_every_way<std::string_view>(tensor)) {
    lengths += proto::varint(text.size());
    rest += text;
  }
  return lengths + rest;
}

void check_tensor(const tfg::TensorView& tensor, const tfg::Limits& limits) {
  tfg::StringSink sink;
  const tfg::Status status = tfg::write_content(tensor, sink, limits);
  const std::string content = sink.take();
  require(tfg::content_size(tensor, limits).value_or(0) == content.size(), "the size is known beforehand");
  if (!status) return;
  fuzz::require_same(content, rebuilt_content(tensor), "the content is the values");
  read_every_way<std::int64_t>(tensor);
  read_every_way<double>(tensor);
}

}  // namespace tensor_values_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const fuzz::Input input(data, size);
  tfg::Limits limits = fuzz::small_limits();
  limits.max_tensor_bytes = 1 << 12;
  const tfg::Result<tfg::ModelView> model = tfg::ModelView::open(input.bytes(), tfg::Format::graph_def, limits);
  if (!model) return 0;
  for (const tfg::NodeView& node : model->default_meta_graph().graph().nodes()) {
    const tfg::TensorView tensor = node.attr("value").as_tensor().value_or({});
    tensor_values_fuzzer::check_tensor(tensor, limits);
  }
  const tfg::Result<tfg::Model> loaded =
      tfg::load(tfg::SharedBytes(input.bytes()), {{}, tfg::Format::graph_def, {}, true, limits});
  const tfg::Result<std::vector<tfg::Weight>> weights = loaded ? tfg::list_weights(*loaded) : loaded.error();
  if (!weights) return 0;
  tfg::StringSink sink;
  const tfg::SafetensorsReport report = tfg::write_safetensors(*weights, sink, limits).value_or({});
  fuzz::require(report.file_size == sink.take().size(), "an export is whole, or nothing");
  return 0;
}
