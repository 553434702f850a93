// What the command does to the files around it, and at the limits of the system.
#include "support/proto.hpp"
#include "support/shell.hpp"

namespace files_command_test {

using testing::has;
using testing::Outcome;

/// A folder with a SavedModel `s`, which has variables, an asset and a fingerprint, and a copy of it, `before`.
class Site {
 public:
  Site() {
    REQUIRE(run("cp -r $DATA/odd/saved_model/embedding s && mkdir -p s/assets && echo a > s/assets/words.txt && "
                "echo f > s/fingerprint.pb && cp -r s before")
                .exit_code == 0);
  }

  Outcome run(const std::string& line) const { return testing::shell("cd " + folder.path() + " && " + line); }

  testing::TempFolder folder;
};

TEST_CASE("no command replaces or shadows a part of the model that it reads") {
  const Site site;
  site.run(
      "ln -s s/variables/variables.index soft; ln s/variables/variables.index hard; ln s/assets/words.txt words;"
      "ln -s s/variables folder; ln -s s/saved_model.pb model.pbtxt");
  for (const char* command : {"freeze", "convert", "draw", "weights", "scope --prefix p"}) {
    for (const char* target : {"s/variables/variables.data-00000-of-00001", "s/variables/variables.data-00000-of-00002",
                               "s/assets/words.txt", "s/fingerprint.pb", "soft", "hard", "words",
                               "folder/variables.index", "model.pbtxt", "s/assets.extra", "- >> s/saved_model.pb"}) {
      const std::string line = std::string("tfgraph ") + command + " s -o " + target;
      const Outcome outcome = site.run(line);
      CHECK_MESSAGE((outcome.exit_code == 2 && has(outcome.err, "give another path")), line, ": ", outcome.err);
    }
  }
  CHECK(site.run("tfgraph freeze s -o s/saved_model.pb").exit_code == 2);
  CHECK(site.run("tfgraph draw - -o s/saved_model.pb < s/saved_model.pb").exit_code == 2);
  CHECK(site.run("diff -r s before").exit_code == 0);
  CHECK(site.run("tfgraph freeze s -o s/frozen.pb").exit_code == 0);
}

TEST_CASE("a checkpoint from elsewhere is spared, and so is what its parts link to") {
  const Site site;
  site.run("cp -r s/variables ck; ln ck/variables.index hard; mv s/assets/words.txt blob; ln -s ../../blob s/assets/w");
  for (const char* target : {"ck/variables.data-00000-of-00001", "hard", "ck/checkpoint", "blob"}) {
    const Outcome outcome = site.run(std::string("tfgraph freeze s --checkpoint ck/variables -o ") + target);
    CHECK_MESSAGE(has(outcome.err, "give another path"), target);
  }
}

TEST_CASE("a model is rewritten in place in its own form, and loses its fingerprint") {
  const Site site;
  CHECK(site.run("tfgraph convert s -o s/saved_model.pbtxt && test -e s/fingerprint.pb").exit_code == 0);
  CHECK(site.run("tfgraph scope s --prefix p -o s/saved_model.pb && test ! -e s/fingerprint.pb").exit_code == 0);
  CHECK(has(site.run("rm s/saved_model.pb; tfgraph convert s -o s/saved_model.pb").err, "shadow"));
  CHECK(site.run("tfgraph scope s --prefix q -o s && test ! -e s/saved_model.pb && grep -q '\"q/' s/saved_model.pbtxt")
            .exit_code == 0);
}

TEST_CASE("every command refuses a link out of the folder or a pipe, but only if it needs that file") {
  for (const std::string change : {"mv $f away && ln -s ../../away $f", "rm $f && mkfifo $f"}) {
    const Site site;
    REQUIRE(site.run("f=s/variables/variables.data-00000-of-00001; " + change).exit_code == 0);
    for (const char* line : {"convert s -o out", "freeze s -o f.pb", "weights s -o w.safetensors",
                             "weights s/variables/variables", "freeze before --checkpoint s -o f.pb"}) {
      const Outcome outcome = site.run(std::string("tfgraph ") + line);
      CHECK_MESSAGE((outcome.exit_code == 2 && has(outcome.err, "s/variables/variables.data-00000-of-00001: ") &&
                     has(outcome.err, has(change, "ln") ? "a link leads out" : "not a plain file")),
                    line, ": ", outcome.err);
    }
    CHECK(site.run("tfgraph inspect s && tfgraph nodes s").exit_code == 0);
    CHECK(has(site.run("tfgraph audit s").out, "inconclusive\n  doubt: variables/variables.data-00000-of-00001: "));
  }
  CHECK(has(Site().run("rm s/saved_model.pb; mkfifo s/saved_model.pb; tfgraph inspect s").err, "not a plain file"));
}

TEST_CASE("a model of links into a cache of blobs is read and copied") {
  const Site site;
  CHECK(
      site.run("mkdir blobs && for f in $(find s -type f); do b=$PWD/blobs/$(echo $f | tr / _); mv $f $b; ln -s $b $f;"
               "done && tfgraph freeze s -o a.pb && tfgraph freeze before --checkpoint s -o b.pb && cmp a.pb b.pb && "
               "tfgraph convert s -o out && rm -r blobs before/fingerprint.pb && diff -r out before")
          .exit_code == 0);
}

TEST_CASE("a model with more files than may be open is copied whole") {
  const Site site;
  for (int i = 0; i < 40; ++i)
    site.folder.write("s/assets/" + std::to_string(i), std::string(300000, static_cast<char>(i)));
  CHECK(site.run("(ulimit -n 24; tfgraph convert s -o out) && diff -r s/assets out/assets").exit_code == 0);
}

TEST_CASE("a SavedModel is not written or exported without its variables, unless a file is asked for") {
  const Site site;
  CHECK(site.run("tfgraph convert s -o net_1.0_224 && diff -r s/variables net_1.0_224/variables").exit_code == 0);
  CHECK(has(site.run("tfgraph convert s -o graph.pb && test -f graph.pb").err, "holds only the graph"));
  CHECK(site.run("tfgraph weights graph.pb -o w.safetensors").exit_code == 2);
}

TEST_CASE("a model on standard output is not mixed with the report") {
  const Site site;
  CHECK(site.run("tfgraph freeze s -o f.pb && tfgraph freeze s -o /dev/stdout | cmp - f.pb").exit_code == 0);
  CHECK(has(site.run("tfgraph freeze s -o /dev/stdout --json").err, "both"));
  CHECK(site.run("tfgraph freeze s -o /dev/null --json > /dev/null").exit_code == 0);
}

TEST_CASE("a file-size limit, or an interrupt, leaves nothing behind") {
  const Site site;
  const Outcome limited = site.run("(ulimit -f 1; tfgraph convert s -o out)");
  CHECK(limited.exit_code == 2);
  CHECK(has(limited.err, "too large"));
  const Outcome ended =
      site.run("truncate -s 8G s/assets/large; '" TFGRAPH_COMMAND
               "' convert s -o out & "
               "while kill -0 $! && [ ! -d .tfgraph-folder-0.tmp/assets ]; do :; done; kill $!; wait $!");
  CHECK(ended.exit_code == 128 + 15);
  CHECK(site.run("ls -A").out == "before\ns\n");
}

TEST_CASE("a model that is cut short while it is mapped is an error") {
  const Site site;
  std::string graph;
  for (int i = 0; i < 20000; ++i) graph += proto::node("n" + std::to_string(i), "NoOp");
  site.folder.write("g.pb", graph);
  const Outcome outcome =
      site.run("{ tfgraph nodes g.pb; echo exit $? >&2; } | { head -c 1; : > g.pb; cat > /dev/null; }");
  CHECK(has(outcome.err, "cut short"));
  CHECK(has(outcome.err, "exit 2"));
}

TEST_CASE("lack of memory is an error") {
  const Site site;
  if (site.run("ulimit -d 20000; tfgraph --version").exit_code != 0) return;  // A sanitizer needs more to start.
  std::string graph;
  for (int i = 0; i < 400000; ++i) graph += proto::node(std::to_string(i), "NoOp");
  site.folder.write("g.pb", graph);
  for (const char* line : {"tfgraph inspect g.pb", "yes 'node {}' | head -n 900000 | tfgraph inspect -"}) {
    const Outcome outcome = site.run(std::string("ulimit -d 10000; ") + line);
    CHECK(outcome.exit_code == 2);
    CHECK_MESSAGE(has(outcome.err, "out of memory"), outcome.err);
  }
}

TEST_CASE("a refusal for a limit names it, its value and the way round") {
  const Site site;
  CHECK(has(site.run("tfgraph inspect s --limit max_nodes=3").err,
            "limit of 3 (Limits::max_nodes); raise that limit (--limit max_nodes=N)"));
  CHECK(has(site.run("tfgraph inspect s --limit max_depth=2").err, "limit of 2 (Limits::max_depth)"));
  CHECK(has(site.run("tfgraph inspect s --limit max_nodes=x").err, "the names are max_depth, "));
  // One node, and then the start of one of 3 GiB, from a pipe that never ends.
  site.folder.write("start", proto::node("x", "NoOp") + proto::tag(1, 2) + proto::varint(std::uint64_t{3} << 30));
  const std::string refusal = site.run("cat start /dev/zero | tfgraph audit -").err;
  CHECK(has(refusal, "limit of 2147483647 bytes"));
  CHECK(has(refusal, "tfgraph inspect - <"));
  site.folder.write("start", proto::node("x", "NoOp"));
  CHECK(has(site.run("cat start /dev/zero | tfgraph audit -").err, "byte offset 11"));
}

TEST_CASE("a large model from a pipe is written back whole") {
  const Site site;
  site.folder.write("g.pb", proto::constant("w", 4, {9 << 20}, proto::sized(4, std::string(9 << 20, 'w'))));
  CHECK(site.run("cat g.pb | tfgraph convert - -o - | cmp - g.pb").exit_code == 0);
}

TEST_CASE("an empty --tags picks the meta graph that has none") {
  const Site site;
  site.folder.write("m.pb", proto::saved_model({proto::meta_graph({"train"}, proto::node("trained", "NoOp")),
                                                proto::meta_graph({}, proto::node("untagged", "NoOp"))}));
  CHECK(has(site.run("tfgraph nodes m.pb").out, "trained"));
  CHECK(has(site.run("tfgraph nodes m.pb --tags ''").out, "untagged"));
  CHECK(has(site.run("tfgraph nodes s --tags ''").err, "no meta graph is tagged ''"));
}

TEST_CASE("the dtypes that came after TensorFlow 2.19 are read and printed") {
  const Site site;
  const char* const names[][2] = {{"DT_INT2", "int2"}, {"DT_UINT2", "uint2"}, {"DT_FLOAT4_E2M1FN", "float4_e2m1fn"}};
  int number = 31;
  for (const auto& [in_text, in_json] : names) {
    site.folder.write("t.pbtxt", std::string("node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: ") +
                                     in_text + " } } }");
    CHECK(has(site.run("tfgraph convert t.pbtxt -o - | tfgraph nodes - --attrs").out, in_text));
    CHECK(has(site.run("tfgraph inspect t.pbtxt --json").out, std::string("\"") + in_json + '"'));
    CHECK(static_cast<int>(tfg::dtype_from_name(in_json)) == number++);
  }
}

}  // namespace files_command_test
