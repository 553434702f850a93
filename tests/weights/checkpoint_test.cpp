#include "tfgraph_lite/weights/checkpoint.hpp"
#include "tfgraph_lite/weights/detail/bundle/crc32c.hpp"
#include "tfgraph_lite/weights/roles.hpp"

#include "support/bundle.hpp"
#include "support/testing.hpp"

namespace checkpoint_test {

using proto::number;
using proto::tensor;
using testing::has;
using testing::Ints;
using testing::must;
using tfg::Errc;

constexpr int kUint8 = 4, kString = 7;

tfg::Checkpoint fixture(const std::string& name) {
  return must(tfg::open_checkpoint(testing::data_path("checkpoints/" + name)));
}
tfg::Result<tfg::Checkpoint> open(const bundle::Writer& writer) {
  return tfg::checkpoint_from_bytes(bundle::index(writer.rows), {tfg::SharedBytes(writer.shard)});
}

std::string content(const tfg::Checkpoint& checkpoint, const std::string& key, const tfg::Slice& slice = {}) {
  const tfg::Variable& variable = *must(checkpoint.variable_named(key));
  tfg::StringSink sink;
  must(checkpoint.write_content(variable, sink, slice));
  std::string bytes = sink.take();
  CHECK(must(checkpoint.content_size(variable, slice)) == bytes.size());
  return bytes;
}

/// The first error in opening a checkpoint and reading all of it. A variable that fails must write nothing.
std::string first_error(const tfg::Result<tfg::Checkpoint>& checkpoint) {
  if (!checkpoint) return to_string(checkpoint.error());
  for (const tfg::Variable& variable : checkpoint->variables()) {
    tfg::StringSink sink;
    const tfg::Status status = checkpoint->write_content(variable, sink);
    if (status) continue;
    CHECK(sink.take().empty());
    return to_string(status.error());
  }
  return {};
}

std::string integers(const Ints& values, unsigned size) {
  std::string out;
  for (const std::int64_t value : values) out += bundle::little_endian(static_cast<std::uint64_t>(value), size);
  return out;
}

TEST_CASE("plain, Snappy and big-endian checkpoints give the same values") {
  const tfg::Checkpoint plain = fixture("plain");
  for (const char* name : {"plain", "snappy", "big_endian"}) {
    INFO(std::string(name));
    const tfg::Checkpoint checkpoint = fixture(name);
    REQUIRE(checkpoint.variables().size() == 17);
    CHECK(checkpoint.find("layer/int16")->type.dtype == tfg::DType::int16);
    CHECK(checkpoint.find("layer/int16")->type.shape.sizes() == Ints{2, 3});
    CHECK(content(checkpoint, "layer/int16") == integers({0, 1, 2, 3, 4, 100}, 2));
    CHECK(content(checkpoint, "layer/complex64") == proto::floats({0, 0, 1, 0, 2, 0, 3, 0, 4, 0, 100, 0}));
    CHECK(content(checkpoint, "step") == integers({7}, 8));
    CHECK(content(checkpoint, "empty").empty());
    CHECK(content(checkpoint, "words") == std::string("\3\0\xc8\1one", 7) + std::string(200, 'x'));
    for (const tfg::Variable& variable : plain.variables()) {
      CHECK(content(checkpoint, variable.key) == content(plain, variable.key));
    }
  }
}

TEST_CASE("slices that TensorFlow wrote are joined, and any part can be asked for") {
  const tfg::Checkpoint checkpoint = fixture("sliced");
  REQUIRE(checkpoint.variables().size() == 3);
  Ints counting;
  for (int i = 0; i < 9000; ++i) counting.push_back(i % 251);
  CHECK(content(checkpoint, "boxes") == integers({counting.begin(), counting.begin() + 60}, 4));
  CHECK(content(checkpoint, "long") == integers(counting, 1));
  CHECK(content(checkpoint, "words") == integers({0, 1, 2, 3, 4, 5}, 1) + std::string(15, 'x'));
  CHECK(content(checkpoint, "boxes", {{0, 2}, {3, 1}, {1, 3}}) == integers({16, 17, 18, 36, 37, 38}, 4));
  CHECK(content(checkpoint, "words", {{}, {2, 1}}) == "\2\5xxxxxxx");
  CHECK(content(checkpoint, "long", {{9000, 0}}).empty());
  for (const tfg::Slice& outside : {tfg::Slice{{1, 9000}}, tfg::Slice{{-1, 2}}, tfg::Slice{{}, {}}}) {
    CHECK(checkpoint.content_size(*checkpoint.find("long"), outside).error().code() == Errc::bad_argument);
  }
}

struct Box {
  Ints starts, lengths;
};

/// The row-major numbers of a box's elements in a cube of side 6, a byte each.
std::string places_in(const Box& box) {
  std::string places;
  for (int place = 0; place < 216; ++place) {
    const Ints at = {place / 36, place / 6 % 6, place % 6};
    bool is_inside = true;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      is_inside = is_inside && at[axis] >= box.starts[axis] && at[axis] < box.starts[axis] + box.lengths[axis];
    }
    if (is_inside) places += static_cast<char>(place);
  }
  return places;
}

std::vector<Box> random_tiling(testing::Random& random) {
  std::vector<Box> boxes = {{{0, 0, 0}, {6, 6, 6}}};
  for (std::size_t cuts = random.below(12); cuts > 0; --cuts) {
    Box& box = boxes[random.below(boxes.size())];
    const std::size_t axis = random.below(3);
    const auto kept = static_cast<std::int64_t>(random.below(static_cast<std::size_t>(box.lengths[axis])));
    if (kept == 0) continue;
    Box rest = box;
    rest.starts[axis] += kept;
    rest.lengths[axis] -= kept;
    box.lengths[axis] = kept;
    boxes.insert(boxes.begin(), rest);
  }
  return boxes;
}

TEST_CASE("any box can be read from any tiling") {
  testing::Random random(7);
  for (int round = 0; round < 60; ++round) {
    bundle::Writer writer;
    writer.rows["v"] = tensor(kUint8, {6, 6, 6}, "");
    for (const Box& box : random_tiling(random)) {
      writer.add_slice("v", kUint8, box.starts, box.lengths, writer.store(places_in(box)));
    }
    const tfg::Checkpoint checkpoint = must(open(writer));
    for (const Box& box : random_tiling(random)) {
      tfg::Slice slice;
      for (std::size_t axis = 0; axis < 3; ++axis) slice.push_back({box.starts[axis], box.lengths[axis]});
      CHECK(content(checkpoint, "v", slice) == places_in(box));
    }
  }
}

TEST_CASE("slices must cover their variable exactly once") {
  const auto error_with = [](const std::vector<Ints>& extents, int dtype = kUint8) {
    bundle::Writer writer;
    writer.rows["v"] = tensor(kUint8, {4}, "");
    for (const Ints& extent : extents) {
      const std::string stored = writer.store(std::string(static_cast<std::size_t>(extent[1]), 'x'));
      writer.add_slice("v", dtype, {extent[0]}, {extent[1]}, stored);
    }
    return first_error(open(writer));
  };
  CHECK(error_with({{2, 2}, {0, 2}}).empty());
  CHECK(error_with({{0, 2}, {3, 1}}) == "variable 'v': its slices overlap or leave a gap");
  CHECK(has(error_with({{0, 3}, {2, 2}}), "overlap"));
  CHECK(has(error_with({{0, 3}}), "gap"));
  CHECK(has(error_with({{0, 2}, {0, 2}}), "twice"));
  CHECK(has(error_with({{0, 2}, {2, 3}}), "outside"));
  CHECK(has(error_with({{0, 4}}, 6), "wrong dtype"));
}

TEST_CASE("an entry that contradicts itself is refused by name") {
  const auto error_with = [](int dtype, const Ints& shape, const std::string& fields) {
    bundle::Writer writer;
    writer.rows["a"] = tensor(kUint8, {2}, writer.store("xy"));
    writer.rows["v"] = tensor(dtype, shape, writer.store("\1\1\1\1") + fields);
    return first_error(open(writer));
  };
  CHECK(error_with(kUint8, {4}, "").empty());
  CHECK(error_with(kUint8, {5}, "") == "variable 'v': 4 bytes do not fit its dtype and shape");
  CHECK(has(error_with(kUint8, {-1}, ""), "'v': its entry in the index is damaged"));
  CHECK(has(error_with(kUint8, {1LL << 40, 1LL << 40}, ""), "damaged"));
  CHECK(has(error_with(kUint8, {4}, number(3, 1)), "damaged"));
  CHECK(has(error_with(kUint8, {4}, number(4, -1)), "damaged"));
  CHECK(has(error_with(kUint8, {4}, "\x07"), "damaged"));
  CHECK(has(error_with(kUint8, {4}, number(4, 1)), "overlaps 'a'"));
  CHECK(has(error_with(kUint8, {4}, number(4, 3)), "truncated: it has 6 bytes, and needs 7"));
  CHECK(has(error_with(kUint8, {4}, proto::sized(7, proto::sized(1, ""))), "slices is missing"));
  CHECK(has(error_with(kString, {1LL << 50}, ""), "lengths are damaged"));
  CHECK(has(error_with(21, {}, ""), "dtype variant cannot be read"));
}

TEST_CASE("a change to any byte of a shard is caught") {
  bundle::Writer writer;
  writer.rows["numbers"] = tensor(kUint8, {11}, writer.store("0123456789a"));
  writer.rows["strings"] = tensor(kString, {3}, writer.store_strings({"ab", "", "cde"}));
  REQUIRE(first_error(open(writer)).empty());
  for (std::size_t at = 0; at < writer.shard.size(); ++at) {
    bundle::Writer damaged = writer;
    damaged.shard[at] ^= 1;
    CHECK(has(first_error(open(damaged)), at < 11 ? "'numbers': its checksum does not match" : "'strings'"));
  }
}

TEST_CASE("a damaged index is refused") {
  const auto error_of = [](const std::string& index) { return first_error(tfg::checkpoint_from_bytes(index, {})); };
  const std::string header = bundle::row("", number(1, 1));
  std::string flipped = bundle::table(bundle::block(header));
  REQUIRE(error_of(flipped).empty());
  CHECK(has(error_of(flipped.substr(0, flipped.size() - 1)), "truncated"));
  CHECK(has(error_of(flipped.substr(flipped.size() - 50)), "outside the file"));
  flipped[1] ^= 1;
  CHECK(error_of(flipped) == "byte offset 0: the checkpoint's index is damaged: a block's checksum does not match");
  CHECK(has(error_of(bundle::table("abc")), "too short"));
  CHECK(has(error_of(bundle::table(bundle::block(header), 2)), "decompressed"));
  CHECK(has(error_of(bundle::table(bundle::block(header + bundle::row("a", "", 1)))), "does not fit"));
  CHECK(has(error_of(bundle::table(bundle::block(header + header))), "out of order"));
  CHECK(has(error_of(bundle::index({{"a", ""}})), "no header"));
  CHECK(has(error_of(bundle::index({{"", ""}})), "no shards"));
  CHECK(has(error_of(bundle::index({{"", number(1, 1) + proto::sized(3, number(2, 2))}})), "newer"));
}

TEST_CASE("keys that share a long prefix cannot make an index expand without bound") {
  std::string rows = bundle::row("", number(1, 1)) + bundle::row(std::string(20000, 'a'), "");
  for (std::size_t i = 0; i < 500; ++i) rows += bundle::row("a", "", 20000 + i);
  CHECK(tfg::checkpoint_from_bytes(bundle::table(bundle::block(rows)), {}).error().code() == Errc::too_large);
}

TEST_CASE("every kind of Snappy element is expanded, and a malformed one is refused") {
  using namespace std::string_literals;
  const auto key_in = [](const std::string& elements, std::size_t key_size) {
    const std::string start = bundle::row("", number(1, 1)) + '\0' + proto::varint(key_size) + '\0';
    const auto literal = [](const std::string& text) { return static_cast<char>((text.size() - 1) << 2) + text; };
    const std::string body =
        proto::varint(start.size() + key_size + 8) + literal(start) + elements + literal(bundle::block(""));
    const auto checkpoint = tfg::checkpoint_from_bytes(bundle::table(body, 1), {});
    return checkpoint ? checkpoint->variables()[0].key : "refused";
  };
  CHECK(key_in("\x04xy\x05\x02", 7) == "xyxyxyx");
  CHECK(key_in("\x04xy\x0a\x01\0"s, 5) == "xyyyy");
  CHECK(key_in("\x04xy\x03\x02\0\0\0"s, 3) == "xyx");
  CHECK(key_in("\xf4\x02\0xyz"s, 3) == "xyz");
  CHECK(key_in("\x04xy\x05\0"s, 7) == "refused");
  CHECK(key_in("\x04xy\x05\x7f", 7) == "refused");
  CHECK(key_in("\xfc\xff\xff\xff\xff", 3) == "refused");
  CHECK(key_in("\x04xy", 3) == "refused");
}

TEST_CASE("both ways of computing CRC32C agree with its definition") {
  CHECK(tfg::detail::crc32c(std::string("123456789")) == 0xe3069283);
  testing::Random random(3);
  for (std::string bytes; bytes.size() < 70; bytes += static_cast<char>(random.next())) {
    CHECK(tfg::detail::crc32c(bytes) == bundle::crc32c(bytes));
    CHECK(~tfg::detail::advance_crc_by_table(0xffffffff, bytes) == bundle::crc32c(bytes));
  }
}

TEST_CASE("a checkpoint is found from its prefix, any of its files, or its folder") {
  const testing::TempFolder folder;
  const std::string empty = bundle::index(bundle::Writer().rows);
  const std::string index = folder.write("run/m.ckpt-5.index", empty);
  const auto found = [&](const std::string& name) {
    const auto checkpoint = tfg::open_checkpoint(folder / name);
    return checkpoint ? checkpoint->path() : to_string(checkpoint.error());
  };
  for (const char* name : {"", "/m.ckpt-5", "/m.ckpt-5.index", "/m.ckpt-5.meta", "/m.ckpt-5.data-00000-of-00001"}) {
    CHECK(found(std::string("run") + name) == index);
  }
  CHECK(has(found("run/m.ckpt"), "m.ckpt.index' does not exist"));
  CHECK(has(found(""), "there is no checkpoint"));
  const std::string accented = folder.write("run/\xc3\xa9-9.index", empty);
  CHECK(has(found("run"), "there are 2 checkpoints"));

  const auto latest = [&](const std::string& state) {
    folder.write("run/checkpoint", state);
    CHECK(found("run/checkpoint") == found("run"));
    return found("run");
  };
  CHECK(latest("all_model_checkpoint_paths: \"old\"\nmodel_checkpoint_path: \"/far/away/m.ckpt-5\"\n") == index);
  CHECK(latest("\xef\xbb\xbfmodel_checkpoint_path: \"C:\\\\runs\\\\m.ckpt-5\"\r\n") == index);
  CHECK(latest(R"(model_checkpoint_path: "\303\251-9")") == accented);
  CHECK(latest("# model_checkpoint_path: 'x'\nlast_preserved_timestamp: 1.5\nmodel_checkpoint_path: 'm.ckpt-5'") ==
        index);
  folder.write("outside.index", empty);
  CHECK(has(latest(R"(model_checkpoint_path: "../outside")"), "'../outside', is not in its folder"));
  CHECK(has(latest(""), "names no checkpoint"));
  CHECK(has(latest("model_checkpoint_path: m\n"), "checkpoint: line 1, column 24"));
  CHECK(latest("all_model_checkpoint_paths: 'a',\nmodel_checkpoint_path: 'run/m.ckpt-5'") == index);
  CHECK(has(latest("model_checkpoint_path: 'best/m.ckpt-5'"), "is not in its folder"));
  const std::string best = folder.write("run/best/m.ckpt-5.index", empty);
  CHECK(std::filesystem::equivalent(latest("model_checkpoint_path: 'best/m.ckpt-5'"), best));
  CHECK(std::filesystem::equivalent(latest("model_checkpoint_path: '/far/away/best/m.ckpt-5'"), best));
}

TEST_CASE("shards are found by number, and a missing one is named with the variable") {
  const std::string model = testing::data_path("odd/saved_model/sharded_and_sliced");
  CHECK(first_error(tfg::open_checkpoint(model)).empty());
  CHECK(testing::held(must(tfg::open_checkpoint(must(tfg::load(model))))).path() ==
        model + "/variables/variables.index");

  const testing::TempFolder folder;
  std::filesystem::copy(model + "/variables", folder.path());
  std::filesystem::remove(folder / "variables.data-00001-of-00004");
  const std::string error = first_error(tfg::open_checkpoint(folder.path()));
  CHECK(has(error, "variables.data-00001-of-00004: variable '"));
  CHECK(has(error, "is missing"));
}

TEST_CASE("a V1 checkpoint gives the values that a bundle does, plain, compressed, or sliced over shards") {
  for (const auto& [name, twin] :
       {std::pair("v1_plain.ckpt", "plain"), {"v1_snappy.ckpt", "plain"}, {"v1_sliced.ckpt", "sliced"}}) {
    const tfg::Checkpoint old = fixture(name), recent = fixture(twin);
    INFO(old.path());
    for (const tfg::Variable& variable : recent.variables()) {
      if (variable.key == "layer/uint32" || variable.key == "layer/uint64") continue;
      CHECK(must(old.variable_named(variable.key))->type == variable.type);
      CHECK(content(old, variable.key) == content(recent, variable.key));
    }
  }
  CHECK(content(fixture("v1_plain.ckpt"), "negative") == "\xff\x80");
  CHECK(content(fixture("v1_snappy.ckpt"), "layer/qint32") == integers({0, 1, 2, 3, 4, 100}, 4));
  const tfg::Slice box = {{1, 2}, {3, 1}, {1, 3}};
  CHECK(content(fixture("v1_sliced.ckpt"), "boxes", box) == integers({36, 37, 38, 56, 57, 58}, 4));
}

TEST_CASE("a V1 checkpoint is found by its prefix, any shard, its pattern, its folder or its graph") {
  const testing::TempFolder folder;
  std::vector<tfg::SharedBytes> shards;
  for (const std::string shard : {"-00000-of-00002", "-00001-of-00002"}) {
    shards.emplace_back(testing::read_file(testing::data_path("checkpoints/v1_sliced.ckpt" + shard)));
    folder.write("m" + shard, std::string(shards.back().text()));
  }
  for (const char* name : {"m", "m-00001-of-00002",
                           "m-????"
                           "?-of-00002",
                           ""}) {
    CHECK(testing::held(must(tfg::open_checkpoint(folder / name))).path() == folder / "m-00000-of-00002");
  }
  folder.write("checkpoint",
               "model_checkpoint_path: '/far/m-????"
               "?-of-00002'");
  CHECK(first_error(tfg::open_checkpoint(folder.path())).empty());
  const std::string meta = folder.write("m.meta", proto::meta_graph({}, proto::placeholder("x", {})));
  CHECK(testing::held(must(tfg::open_checkpoint(must(tfg::load(meta))))).variables().size() == 3);
  CHECK(first_error(tfg::checkpoint_from_bytes(shards[0], {shards[1]})).empty());
  CHECK(has(first_error(tfg::checkpoint_from_bytes(shards[0], {})),
            "variable 'boxes': its slices overlap or leave a gap"));
  std::filesystem::remove(folder / "m-00001-of-00002");
  CHECK(has(first_error(tfg::open_checkpoint(folder / "m")),
            "m-00001-of-00002: this shard of the checkpoint is missing"));
}

TEST_CASE("damage to a V1 checkpoint names the file and the variable") {
  const testing::TempFolder folder;
  std::string flipped = testing::read_file(testing::data_path("checkpoints/v1_snappy.ckpt"));
  flipped[flipped.rfind("one")] = 'O';
  const std::string error = first_error(tfg::open_checkpoint(folder.write("m.ckpt", flipped)));
  CHECK((has(error, "m.ckpt: byte offset") && has(error, "variable '") && has(error, "checksum does not match")));

  const auto with = [&](std::int64_t size, const std::string& key, const std::string& values) {
    const std::string shape = proto::sized(2, proto::sized(2, number(1, size)));
    const std::string entry = proto::sized(1, "v") + shape + number(3, kUint8) + proto::sized(4, proto::sized(1, ""));
    const bundle::Rows rows = {
        {"", proto::sized(1, proto::sized(1, entry))},
        {'\0' + key + std::string("\0\1\1\1\x80\x7f", 6), proto::sized(2, proto::sized(3, proto::sized(7, values)))}};
    return first_error(tfg::open_checkpoint(folder.write("m.ckpt", bundle::index(rows))));
  };
  CHECK(with(2, "v", "\1\2").empty());
  CHECK(has(with(3, "v", "\1\2"), "m.ckpt: variable 'v': its values do not fit"));
  CHECK(has(with(1, "v", "\1\2"), "m.ckpt: variable 'v': its values do not fit"));
  CHECK(has(with(2, "w", "\1\2"), "m.ckpt: variable 'v': the values of one of its slices are missing"));
  CHECK(has(with(std::int64_t{1} << 40, "v", "\1\2"), "m.ckpt: variable 'v': the file is too small"));
}

TEST_CASE("a variable's tensor outlives the checkpoint, and has the slice's shape") {
  const tfg::Tensor box = [] {
    const tfg::Checkpoint checkpoint = fixture("sliced");
    return must(checkpoint.tensor(*checkpoint.find("boxes"), {{2, 1}, {0, 1}, {}}));
  }();
  CHECK(box.shape() == tfg::Shape{1, 1, 5});
  CHECK(must(box.values<std::int64_t>()) == Ints{40, 41, 42, 43, 44});
}

TEST_CASE("a Keras model's parameters are told from copies, optimizer state and counters") {
  for (const char* name : {"keras_export", "keras_training"}) {
    CHECK(must(tfg::count_parameters(fixture(name))).elements == 44);  // By `count_params()`.
  }
  const auto info = [](const char* name, const std::string& path) {
    const tfg::Checkpoint checkpoint = fixture(name);
    const tfg::Variable* variable = must(checkpoint.variable_named(path + "/.ATTRIBUTES/VARIABLE_VALUE"));
    const tfg::VariableInfo found =
        must(tfg::describe_variables(checkpoint))[static_cast<std::size_t>(variable - checkpoint.variables().data())];
    return std::string(role_name(found.role)) + ' ' + found.name;
  };
  CHECK(info("keras_export", "variables/3") == "parameter net/d1/kernel");
  CHECK(info("keras_export", "variables/9") == "bookkeeping seed_generator/seed_generator_state");
  CHECK(has(info("keras_export", "_all_variables/0"), "copy net/"));
  CHECK(info("keras_training", "optimizer/_trainable_variables/0") == "parameter net/d1/kernel");
  CHECK(info("keras_training", "optimizer/_variables/2") == "optimizer adam/net_d1_kernel_momentum");
}

TEST_CASE("with no object graph, TensorFlow 1's names tell the parameters") {
  bundle::Writer writer;
  for (const char* key :
       {"w", "w/Adam", "w/Adam_1", "w/ExponentialMovingAverage", "beta1_power", "global_step", "Adams/w"}) {
    writer.rows[key] = tensor(kUint8, {2}, writer.store("ab"));
  }
  CHECK(must(tfg::count_parameters(must(open(writer)))).tensors == 2);
}

TEST_CASE("a mistyped key gets the nearest real ones") {
  CHECK(has(to_string(testing::held(fixture("plain")).variable_named("wordz").error()), "did you mean 'words'"));
}

}  // namespace checkpoint_test
