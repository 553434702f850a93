#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>
#include <tensorflow/core/protobuf/saved_model.pb.h>

#include <memory>

#include "support/text_parity.hpp"

namespace text_parity_fuzzer {
namespace {

using google::protobuf::TextFormat;

struct Silent : google::protobuf::io::ErrorCollector {
  void RecordError(int /*line*/, int /*column*/, absl::string_view /*message*/) override {}
};

std::unique_ptr<google::protobuf::Message> empty_message(tfgraph_lite::Format format) {
  if (format == tfgraph_lite::Format::graph_def) return std::make_unique<tensorflow::GraphDef>();
  if (format == tfgraph_lite::Format::meta_graph) return std::make_unique<tensorflow::MetaGraphDef>();
  return std::make_unique<tensorflow::SavedModel>();
}

}  // namespace

std::optional<std::string> libprotobuf_parse(std::string_view text, tfgraph_lite::Format format) {
  Silent errors;
  TextFormat::Parser parser;
  parser.RecordErrorsTo(&errors);
  const auto message = empty_message(format);
  if (!parser.ParseFromString(text, message.get())) return std::nullopt;
  return message->SerializeAsString();
}

std::optional<std::string> libprotobuf_print(std::string_view bytes, tfgraph_lite::Format format) {
  const auto message = empty_message(format);
  if (!message->ParseFromString(bytes)) return std::nullopt;
  message->DiscardUnknownFields();
  TextFormat::Printer printer;
  printer.SetExpandAny(true);
  std::string text;
  printer.PrintToString(*message, &text);
  return text;
}

}  // namespace text_parity_fuzzer
