// Any index is read safely, sizes are known beforehand, and a variable is the sum of its parts. Checksums are made to
// match, so that mutations reach what lies behind them.
// seeds: tests/data/checkpoints/*.index tests/data/checkpoints/v1*.ckpt* tests/data/odd/saved_model/*/variables/*.index
// flags: -max_len=2048
#include "tfgraph_lite/weights/checkpoint.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "support/bundle.hpp"
#include "support/fuzz.hpp"
#include "tfgraph_lite/weights/detail/bundle/bundle_index.hpp"
#include "tfgraph_lite/weights/detail/checkpoint_files.hpp"
#include "tfgraph_lite/weights/roles.hpp"

namespace checkpoint_fuzzer {

using fuzz::require;
using tfg::detail::take_varint;

/// A sound table of the rows that the input starts with. Four zeros, the first place to search from, end them.
std::string first_block_sealed(std::string_view file) {
  std::string_view rest = file;
  for (std::uint64_t shared = 0, added = 0, value = 0; !tfg::detail::starts_with(rest, {"\0\0\0\0", 4});) {
    if (!take_varint(rest, shared) || !take_varint(rest, added) || !take_varint(rest, value)) break;
    rest = tfg::detail::tail(rest, static_cast<std::size_t>(added + value));
  }
  return bundle::table(bundle::block(std::string(file.substr(0, file.size() - rest.size()))));
}

/// The same rows, each pointed at values that suit it.
bundle::Writer with_values(const std::string& index) {
  constexpr std::int64_t kMostElements = 256;
  bundle::Writer writer;
  const tfg::detail::InputFile file{tfg::SharedBytes(index)};
  for (tfg::detail::TableReader table(file, tfg::Limits()); table.next();) {
    std::string& entry = writer.rows[table.key()] = table.value();
    tfg::Variable row;
    if (table.key().empty() || !tfg::detail::read_bundle_entry(entry, row)) continue;
    const auto count =
        static_cast<std::size_t>(std::min(tfg::detail::product_of_sizes(row.type.shape.sizes()), kMostElements));
    std::string numbers(count * dtype_size(row.type.dtype), '\0');
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<char>(writer.shard.size() + i);
    std::vector<std::string> strings(row.type.dtype == tfg::DType::string ? count : 0);
    for (std::size_t i = 0; i < strings.size(); ++i) strings[i].assign(i % 3, static_cast<char>(i));
    entry += proto::number(3, 0) + (strings.empty() ? writer.store(numbers) : writer.store_strings(strings));
  }
  return writer;
}

tfg::Result<std::string> read(const tfg::Checkpoint& checkpoint, const tfg::Variable& variable,
                              const tfg::Slice& slice) {
  tfg::StringSink sink;
  const tfg::Status status = checkpoint.write_content(variable, sink, slice);
  std::string content = sink.take();
  require(status || content.empty(), "a variable that fails writes nothing");
  if (!status) return status.error();
  require(checkpoint.content_size(variable, slice).value_or(~0U) == content.size(), "the size is known beforehand");
  return content;
}

void check_halves(const tfg::Checkpoint& checkpoint, const tfg::Variable& variable, fuzz::Input& input) {
  const tfg::Result<std::string> whole = read(checkpoint, variable, {});
  if (variable.type.shape.sizes().empty()) return;
  const std::size_t axis = input.below(variable.type.shape.sizes().size());
  const std::int64_t cut = std::min(static_cast<std::int64_t>(input.below(8)), variable.type.shape.sizes()[axis]);
  tfg::Slice slice(variable.type.shape.sizes().size());
  std::string joined;
  for (const tfg::SliceExtent half :
       {tfg::SliceExtent{0, cut}, tfg::SliceExtent{cut, variable.type.shape.sizes()[axis] - cut}}) {
    slice[axis] = half;
    joined += read(checkpoint, variable, slice).value_or({});
  }
  if (!whole) return;
  const bool keeps_order = axis == 0 && variable.type.dtype != tfg::DType::string;
  require(keeps_order ? joined == *whole : joined.size() == whole->size(), "two halves make the whole");
}

void check(const std::string& index, const std::string& shard, fuzz::Input& input) {
  auto checkpoint = tfg::checkpoint_from_bytes(index, {tfg::SharedBytes(shard)}, fuzz::small_limits());
  if (!checkpoint) checkpoint = tfg::checkpoint_from_bytes(index, {}, fuzz::small_limits());  // V1, in one file.
  if (!checkpoint) return;
  if (const auto infos = tfg::describe_variables(*checkpoint)) {
    require(infos->size() == checkpoint->variables().size(), "each variable is described");
  }
  for (const tfg::Variable& variable : checkpoint->variables()) {
    require(checkpoint->find(variable.key) == &variable, "each variable is found by its key");
    check_halves(*checkpoint, variable, input);
  }
}

}  // namespace checkpoint_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace checkpoint_fuzzer;
  fuzz::Input input(data, size);
  const std::string file(input.text());
  check(file, file, input);
  check(bundle::table(file.substr(0, input.below(size + 1)), static_cast<char>(input.below(2))), file, input);
  const std::string sealed = first_block_sealed(file);
  check(sealed, file, input);
  const bundle::Writer writer = with_values(sealed);
  check(bundle::index(writer.rows), writer.shard, input);
  bundle::Writer objects;
  objects.rows["_CHECKPOINTABLE_OBJECT_GRAPH"] = proto::tensor(7, {}, objects.store_strings({file}));
  check(bundle::index(objects.rows), objects.shard, input);
  if (const auto latest = tfg::detail::latest_checkpoint(file)) fuzz::touch(*latest);
  return 0;
}
