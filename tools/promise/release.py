"""The last release, and what its samples need in order to run."""

COMMIT = "c8f4391"

# Samples that are broken on purpose, by the page and line of their code block. Each gives the reason, and words of
# its upgrade step, which must be in CHANGELOG.md.
BROKEN: dict[str, tuple[str, str]] = {}

# Stand-ins for the reader's own files, which the samples name: copies of the project's, and a model in text.
COPIES = {
    "upload.pb": "examples/models/digits.pb",
    "runs/model.ckpt-1000.index": "examples/models/digits/variables/variables.index",
    "runs/model.ckpt-1000.data-00000-of-00001": "examples/models/digits/variables/variables.data-00000-of-00001",
    "no_signature": "tests/data/selection/no_signature",
    **dict.fromkeys(("my_model", "my_export", "resnet50"), "examples/models/digits"),
}
RENAMED = {'variable_named("dense/kernel")': 'variable_named("layers/dense/0/.ATTRIBUTES/VARIABLE_VALUE")'}
OWN_MODEL_NAMES = ("model.pb", "train.meta")
OWN_MODEL = """
graph_def {
  node { name: "images" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
  node { name: "batch" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
  node { name: "is_training" op: "Placeholder" attr { key: "dtype" value { type: DT_BOOL } } }
  node { name: "features" op: "SelectV2" input: ["is_training", "images", "batch"]
         attr { key: "T" value { type: DT_FLOAT } } }
  node { name: "logits" op: "Relu" input: "features" attr { key: "T" value { type: DT_FLOAT } } }
}
signature_def { key: "serving_default" value {
  inputs { key: "images" value { name: "images:0" dtype: DT_FLOAT tensor_shape { unknown_rank: true } } }
  inputs { key: "batch" value { name: "batch:0" dtype: DT_FLOAT tensor_shape { unknown_rank: true } } }
  inputs { key: "is_training" value { name: "is_training:0" dtype: DT_BOOL } }
  outputs { key: "logits" value { name: "logits:0" dtype: DT_FLOAT tensor_shape { unknown_rank: true } } }
} }
"""

# What the C++ samples take as given.
GIVEN = r"""
int fail(const tfg::Error& error) { return std::fprintf(stderr, "%s\n", to_string(error).c_str()), 1; }
void print(std::string_view text) { std::puts(std::string(text).c_str()); }
tfg::Model loaded(const char* path) { return *tfg::load(path); }
const tfg::Model model = loaded("examples/models/digits.pb"), before = model, after = model;
const tfg::NodeView node = model.graph().find("dense/bias").view();
const tfg::Tensor kernel = tfg::Tensor::of<float>({3}, {1, 2, 3});
const std::vector<tfg::Tensor> inputs;
std::ifstream file("examples/models/digits.pb", std::ios::binary);
const std::string wire(std::istreambuf_iterator<char>(file), {});
tfg::Bytes receive() {
  static int calls = 0;
  return calls++ == 0 ? tfg::Bytes(wire) : tfg::Bytes();
}
tfg::Status receive_model(tfg::Indexer& indexer) {
  std::byte window[4096];
  tfg::Stream stream(tfg::Format::graph_def, window, indexer);
  const tfg::Status status = stream.feed(wire);
  return status ? stream.finish() : status;
}
"""

# C++ to run before a page's samples: to give them another model, or to call the functions that they define.
PROLOGUES = {
    "docs/freezing.md": 'const tfg::Model model = loaded("train.meta");',
    "docs/rewriting.md": 'const tfg::Model model = loaded("model.pb");',
    "docs/optimizing.md": 'const tfg::Model model = loaded("examples/models/digits");',
    "docs/passes.md": "if (!fold_scales(model) || !simplify(model)) return 1;",
    "docs/text.md": 'if (!write_as_text(model, "digits.pbtxt")) return 1;',
    "docs/tutorial.md": "if (count_in_memory(wire) != 2 || count_in_chunks({wire}) != 2) return 1;",
}
