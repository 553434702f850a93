// A stream checks signatures, collections and a function's arguments and returns without `verify`, and must agree with
// it.

#include <map>

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/schema/verify.hpp"
#include "tfgraph_lite/stream/stream.hpp"
#include "tfgraph_lite/stream/visit.hpp"

namespace item_check_test {

using namespace testing;
using proto::entry;
using proto::number;
using proto::sized;
using tfg::Errc;
using tfg::Format;

struct Items : tfg::Visitor {
  int count = 0;

  void signature(const tfg::SignatureView& /*view*/) { ++count; }
  void collection(const tfg::CollectionView& /*view*/) { ++count; }
  void function_input(const tfg::ArgumentView& /*view*/) { ++count; }
  void function_output(const tfg::ArgumentView& /*view*/) { ++count; }
  void function_return(const tfg::ReturnView& /*view*/) { ++count; }
  void function_control_return(const tfg::ReturnView& /*view*/) { ++count; }
};

/// The fields that lead from a meta graph to an item, outermost first.
using Path = std::vector<unsigned>;
const Path kSignature = {5}, kCollection = {4};
const Path kInput = {2, 2, 1, 1, 2}, kOutput = {2, 2, 1, 1, 3}, kReturn = {2, 2, 1, 4}, kControlReturn = {2, 2, 1, 6};

std::string wrapped(const Path& path, std::string bytes) {
  for (std::size_t i = path.size(); i-- != 0;) bytes = sized(path[i], bytes);
  return bytes;
}

/// Puts the item in a model, requires that `visit` and a stream judge it as `verify` does, and gives that verdict.
Errc verdict(const Path& path, const std::string& item, Format format = Format::saved_model) {
  const std::string meta_graph = wrapped(path, item);
  const std::string model = format == Format::saved_model ? proto::saved_model({meta_graph}) : meta_graph;
  const tfg::Error expected = tfg::verify(model, format).error();

  Items visited;
  Items streamed;
  std::vector<std::byte> window(item.size());
  tfg::Stream stream(format, window, streamed);
  for (std::size_t start = 0; start < model.size() && stream.feed(std::string_view(model).substr(start, 7));)
    start += 7;
  for (const tfg::Status& status : {tfg::visit(model, format, visited), stream.finish()}) {
    REQUIRE(status.error().code() == expected.code());
    REQUIRE(status.error().offset() == expected.offset());
  }
  REQUIRE(visited.count == (expected.code() == Errc::ok ? 1 : 0));
  REQUIRE(streamed.count == visited.count);
  return expected.code();
}

/// Every message that a signature can hold, and every kind of packed run.
std::string rich_signature() {
  const std::string shape = proto::shape({-1, 300}) + sized(2, sized(2, "h\xc3\xb6he"));
  const std::string handle = sized(1, "cpu") + sized(6, number(1, 1) + sized(2, shape));
  const std::string tensor =
      proto::tensor(1, {2},
                    sized(5, proto::floats({1, 2})) + sized(6, std::string(8, '\1')) +
                        sized(10, proto::varint(~std::uint64_t{0}) + proto::varint(5)) + sized(8, "\xff") +
                        sized(14, handle) + sized(15, sized(1, "list") + sized(3, sized(7, "\1"))));
  const std::string text = sized(13, "\xe2\x82\xac\xf0\x9f\x98\x80");
  const std::string values = sized(1, sized(1, "")) + sized(1, sized(31, shape)) +
                             sized(1, sized(33, sized(1, "spec"))) + sized(1, sized(35, sized(4, sized(7, "\2")))) +
                             sized(1, sized(34, sized(3, "Inner"))) + sized(1, sized(53, entry(1, "key", text))) +
                             sized(1, sized(54, sized(1, "Pair") + entry(2, "first", sized(51, sized(1, text)))));
  const std::string dense = sized(1, "x:0") + number(2, 1) + sized(3, shape);
  const std::string sparse = sized(4, sized(1, "v:0") + sized(2, "i:0") + sized(3, "s:0"));
  const std::string composite = sized(5, sized(1, sized(2, sized(52, values))) + sized(2, dense));
  const std::string unknown = proto::group(9, sized(1, "\xff") + proto::group(300, number(1, 7)));
  return sized(1, "serve") + sized(2, entry(1, "x", dense) + entry(1, "y", sparse) + unknown +
                                          entry(2, "z", composite) + sized(3, "predict") + entry(4, "x", tensor));
}

/// Most changes keep every length right, so that the damage is met deep inside.
std::string mutated(std::string bytes, Random& random) {
  for (std::size_t changes = 1 + random.below(2); changes != 0; --changes) {
    const std::size_t place = random.below(bytes.size());
    const auto byte = static_cast<std::size_t>(static_cast<unsigned char>(bytes[place]));
    const std::size_t choices[] = {
        random.below(256), byte ^ std::size_t{1} << random.below(8), byte + 1,
        byte - 1,          (byte & 0xf8) | random.below(8),          (byte & 7) | random.below(16) << 3};
    const std::size_t choice = random.below(std::size(choices) + 2);
    if (choice < std::size(choices)) {
      bytes[place] = static_cast<char>(choices[choice]);
    } else if (choice == std::size(choices)) {
      bytes.resize(place + 1);
    } else {
      for (std::size_t i = place; i < bytes.size() && i < place + 11; ++i) bytes[i] = '\x81';
    }
  }
  return bytes;
}

std::map<Errc, int> verdicts_on_mutants(const Path& path, const std::string& item, std::uint64_t count) {
  REQUIRE(verdict(path, item) == Errc::ok);
  std::map<Errc, int> seen;
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    ++seen[verdict(path, mutated(item, random))];
  }
  return seen;
}

TEST_CASE("a stream and verify agree on mutated signatures") {
  std::map<Errc, int> seen = verdicts_on_mutants(kSignature, rich_signature(), 8000);
  for (const Errc code : {Errc::ok, Errc::bad_tag, Errc::bad_varint, Errc::bad_length, Errc::bad_group,
                          Errc::bad_packed, Errc::bad_utf8}) {
    CAPTURE(tfg::describe(code));
    CHECK(seen[code] > 10);
  }
}

TEST_CASE("a stream and verify agree on mutated collections, arguments and returns") {
  const std::string lists = sized(1, sized(1, "train")) + sized(2, sized(1, "\xff")) +
                            sized(3, sized(1, proto::varint(300))) + sized(4, sized(1, proto::floats({1}))) +
                            sized(5, sized(1, sized(1, "type") + sized(2, "\xff")));
  const std::string argument = sized(1, "x") + number(3, 20) + sized(4, "T") + sized(7, sized(2, proto::shape({3}))) +
                               sized(17, number(1, 3) + sized(2, sized(3, "T")));
  const std::string returned = sized(1, "y") + sized(2, "neg:y:0");
  const std::pair<Path, std::string> items[] = {{kCollection, sized(1, "key") + sized(2, lists)},
                                                {kInput, argument},
                                                {kOutput, argument},
                                                {kReturn, returned},
                                                {kControlReturn, returned}};
  for (const auto& [path, item] : items) {
    std::map<Errc, int> seen = verdicts_on_mutants(path, item, 1000);
    for (const Errc code : {Errc::ok, Errc::bad_length, Errc::bad_utf8}) CHECK(seen[code] > 10);
  }
}

TEST_CASE("the limit on nesting counts the messages around an item") {
  const auto groups = [](unsigned depth) {
    std::string bytes;
    while (depth-- != 0) bytes = proto::group(9, bytes);
    return bytes;
  };
  CHECK(verdict(kSignature, groups(98)) == Errc::ok);
  CHECK(verdict(kSignature, groups(99)) == Errc::too_deep);
  CHECK(verdict(kSignature, groups(99), Format::meta_graph) == Errc::ok);
  CHECK(verdict(kSignature, groups(100), Format::meta_graph) == Errc::too_deep);

  const auto full_type = [](unsigned depth) { return sized(17, wrapped(Path(depth - 1, 2), "")); };
  CHECK(verdict(kInput, full_type(94)) == Errc::ok);
  CHECK(verdict(kInput, full_type(95)) == Errc::too_deep);
}

}  // namespace item_check_test
