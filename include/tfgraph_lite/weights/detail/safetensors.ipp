#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/limit_text.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/base/hosted/json_string.hpp"
#include "tfgraph_lite/weights/safetensors.hpp"

namespace tfgraph_lite {

// A safetensors file is the size of a JSON header as eight bytes, that header, and then each tensor's bytes.
namespace detail {

/// The format's name for a dtype, or nothing.
constexpr std::string_view safetensors_dtype(DType dtype) {
  // clang-format off
  switch (dtype) {
    case DType::boolean: return "BOOL";
    case DType::int8: case DType::qint8: return "I8";
    case DType::int16: case DType::qint16: return "I16";
    case DType::int32: case DType::qint32: return "I32";
    case DType::int64: return "I64";
    case DType::uint8: case DType::quint8: return "U8";
    case DType::uint16: case DType::quint16: return "U16";
    case DType::uint32: return "U32";
    case DType::uint64: return "U64";
    case DType::float8_e5m2: return "F8_E5M2";
    case DType::float8_e4m3fn: return "F8_E4M3";
    case DType::float8_e5m2fnuz: return "F8_E5M2FNUZ";
    case DType::float8_e4m3fnuz: return "F8_E4M3FNUZ";
    case DType::float16: return "F16";
    case DType::bfloat16: return "BF16";
    case DType::float32: return "F32";
    case DType::float64: return "F64";
    default: return {};
  }
  // clang-format on
}

class SafetensorsWriter {
 public:
  explicit SafetensorsWriter(const Limits& limits) : limits_(limits) {}

  Status add(const Weight& weight) {
    const DType dtype = weight.type().dtype;
    if (dtype_name(dtype).empty() || is_ref(dtype)) return leave_out("having no valid dtype", weight);
    if (safetensors_dtype(dtype).empty()) {
      return leave_out(concat("as safetensors has no portable dtype for ", dtype_name(dtype)), weight);
    }
    const Result<std::uint64_t> size = weight.content_size(limits_);
    if (size.error().code() == Errc::bad_tensor) return leave_out("as the values do not fit the shape", weight);
    if (!size) return size.error();
    constant_bytes_ += weight.is_variable() ? 0 : *size;
    if (constant_bytes_ > limits_.max_tensor_bytes) {
      return make_error(Errc::too_large, past_limit("the constants expand to too many bytes", "max_tensor_bytes",
                                                    limits_.max_tensor_bytes));
    }
    entries_.push_back({&weight, *size, {}, false});
    append_json_string(entries_.back().key, weight.name());
    if (dtype_name(dtype).front() == 'q') {
      remark(concat("written as plain ", safetensors_dtype(dtype), ", as safetensors has no ", dtype_name(dtype)),
             weight);
    }
    return {};
  }

  Result<SafetensorsReport> write(Sink& sink) {
    make_keys_unique();
    // With the widest elements first, and no gaps allowed, every tensor is aligned.
    const auto width = [](const Entry& entry) { return dtype_size(entry.weight->type().dtype); };
    sort_by(entries_, [&](const Entry& a, const Entry& b) { return width(a) > width(b); });
    SafetensorsReport report{entries_.size(), 0, warnings()};
    const std::string header = make_header(report.file_size);
    if (header.size() > kMaxWeightNameBytes) {
      return make_error(
          Errc::too_large,
          "the tensors' names and shapes take over 100 MB, which safetensors refuses; export fewer at a time");
    }
    report.file_size += header.size();
    if (Status status = sink.write(header); !status) return status.error();
    for (const Entry& entry : entries_) {
      if (Status status = entry.weight->write_content(sink, limits_); !status) return status.error();
    }
    return report;
  }

 private:
  static constexpr std::size_t kWordSize = 8;

  struct Entry {
    const Weight* weight;
    std::uint64_t size;
    std::string key;  // As JSON, in which different invalid UTF-8 can come out the same.
    bool clashes;
  };

  struct Remark {
    std::size_t count = 0;
    std::string names;
  };

  // There is one line for each `what`, of which there are few.
  void remark(const std::string& what, const Weight& weight) {
    constexpr std::size_t kMostShown = 3;
    Remark& found = remarks_[what];
    if (++found.count > kMostShown + 1) return;
    found.names += concat(found.count == 1 ? ": " : ", ", found.count > kMostShown ? "..." : in_quotes(weight.name()));
  }

  Status leave_out(const std::string& why, const Weight& weight) {
    remark("left out, " + why, weight);
    return {};
  }

  Warnings warnings() {
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < remarks_.size(); ++i) {
      const auto& [count, names] = remarks_.value(i);
      lines.push_back(concat(count, count == 1 ? " tensor " : " tensors ", remarks_.keys().text(i), names));
    }
    return lines;
  }

  // The last to have a name keeps it, so a variable's key is never changed for a constant's sake.
  void make_keys_unique() {
    Table<std::size_t> uses;
    const auto claim = [&](const std::string& key) { return !uses.contains(key) && ++uses[key] == 1; };
    claim("\"__metadata__\"");
    for (std::size_t i = entries_.size(); i-- > 0;) entries_[i].clashes = !claim(entries_[i].key);
    for (Entry& entry : entries_) {
      if (!entry.clashes) continue;
      std::size_t& number = uses[entry.key];
      const std::string open_key(head(entry.key, entry.key.size() - 1));
      while (!claim(entry.key = concat(open_key, '#', ++number, '"'))) {
      }
      remark("given a suffix such as #2, as the name was taken", *entry.weight);
    }
  }

  std::string make_header(std::uint64_t& data_size) const {
    std::string header = std::string(kWordSize, '\0') + '{';
    for (const Entry& entry : entries_) {
      const TensorType& type = entry.weight->type();
      header += concat(&entry == entries_.data() ? "" : ",", entry.key, R"(:{"dtype":")", safetensors_dtype(type.dtype),
                       R"(","shape":)", to_string(type.shape), R"(,"data_offsets":[)", data_size, ',',
                       data_size + entry.size, "]}");
      data_size += entry.size;
    }
    header += '}';
    header.append((kWordSize - header.size() % kWordSize) % kWordSize, ' ');
    const std::uint64_t json_size = header.size() - kWordSize;
    for (std::size_t i = 0; i < kWordSize; ++i) header[i] = static_cast<char>(json_size >> 8 * i);
    return header;
  }

  Limits limits_;
  std::uint64_t constant_bytes_ = 0;
  Array<Entry> entries_;
  Table<Remark> remarks_;
};

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<SafetensorsReport> write_safetensors(Span<const Weight> weights, Sink& sink,
                                                                const Limits& limits) {
  detail::SafetensorsWriter writer(limits);
  for (const Weight& weight : weights) {
    if (Status status = writer.add(weight); !status) return status.error();
  }
  return writer.write(sink);
}

}  // namespace tfgraph_lite
