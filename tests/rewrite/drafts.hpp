#pragma once

#include <string>
#include <vector>

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"
#include "tfgraph_lite/text/print.hpp"

// What the tests of rewrites share.
namespace drafts {

inline tfg::Model reload(const tfg::Draft& draft) {
  tfg::LoadOptions options;
  options.format = draft.skeleton().format();
  std::string bytes = testing::must(draft.to_bytes());
  CHECK(bytes.size() == draft.size());
  return testing::model_from(std::move(bytes), options);
}

inline std::string bytes_of(const tfg::Result<tfg::Draft>& draft) {
  return testing::must(testing::must(draft).to_bytes());
}

/// Equal messages print alike, however they are stored.
inline std::string text_of(const tfg::Model& model) {
  tfg::StringSink text;
  testing::must(tfg::print_text(model.view(), text));
  return text.take();
}

/// Checks a result against a model written as text.
inline void check_is(const tfg::Result<tfg::Draft>& draft, const std::string& text) {
  CHECK(text_of(reload(testing::must(draft))) == text_of(testing::model_from(text)));
}

inline testing::Strings node_names(const tfg::Result<tfg::Draft>& draft) {
  testing::Strings names;
  const tfg::Model model = reload(testing::must(draft));
  for (const tfg::Node& node : model.graph().nodes()) names.emplace_back(node.name());
  return names;
}

inline testing::Strings function_names(const tfg::Result<tfg::Draft>& draft) {
  testing::Strings names;
  const tfg::Model model = reload(testing::must(draft));
  for (const tfg::FunctionView& function : model.functions()) names.emplace_back(function.name());
  return names;
}

/// A model with one more node, `new`.
inline tfg::Draft with_no_op(const tfg::Draft& draft) {
  const tfg::MutableGraph graph(draft);
  graph.add("new", "NoOp");
  return testing::must(graph.commit());
}

/// Each model under tests/data/odd.
inline std::vector<tfg::Model> odd_models() {
  std::vector<tfg::Model> models;
  for (const char* kind : {"graphdef", "graphdef_text", "metagraph_text", "saved_model"}) {
    for (const auto& entry : std::filesystem::directory_iterator(testing::data_path("odd/") + kind)) {
      models.push_back(testing::must(tfg::load(entry.path().string())));
    }
  }
  return models;
}

/// A Const of bytes that are too many for a skeleton.
inline std::string large_constant(const std::string& name, char filling) {
  return proto::constant(name, 4, {100000}, proto::sized(4, std::string(100000, filling)));
}

/// A field of a `MetaGraphDef`: a collection of encoded messages.
inline std::string bytes_collection(const std::string& key, const testing::Strings& values) {
  std::string list;
  for (const std::string& value : values) list += proto::sized(1, value);
  return proto::entry(4, key, proto::sized(2, list));
}

}  // namespace drafts
