#include "command.hpp"

#include <getopt.h>

#include <algorithm>
#include <charconv>

#include "limits.hpp"
#include "output.hpp"

namespace tfgraph {
namespace {

std::vector<Command>& registered_commands() {
  static std::vector<Command> all;
  return all;
}

std::vector<Flag> flags_of(const Command& command) {
  std::vector<Flag> flags = command.flags;
  flags.push_back({"tags", "A,B",
                   command.reads_whole_models ? "Has no effect here: every meta graph is read"
                   : command.compares_models  ? "Compare only the meta graphs with these tags (default: all)"
                                              : "Use the meta graph with these tags (default: serve, else the first)"});
  flags.push_back({"declare", "OP", "Declare a custom op, as in 'MyOp(x: float32) -> (y: float32)'; may be repeated"});
  flags.push_back(kLimitFlag);
  flags.push_back({"help", nullptr, "Print this help"});
  return flags;
}

bool is_short(std::string_view flag) { return flag.size() == 1; }
std::string with_dashes(std::string_view flag) { return concat(is_short(flag) ? "-" : "--", flag); }

bool takes_output_path(const Command& command) {
  return std::any_of(command.flags.begin(), command.flags.end(),
                     [](const Flag& flag) { return std::string_view(flag.name) == "o"; });
}

tfg::Error unknown_flag(const Command& command, std::string_view word) {
  const std::string_view typed = word.substr(0, word.find('='));
  std::vector<std::string> names;
  for (const Flag& flag : flags_of(command)) names.push_back(with_dashes(flag.name));
  if (std::find(names.begin(), names.end(), typed) != names.end()) return usage_error(typed, " takes no value");
  tfg::Suggestions nearest(typed);
  for (const std::string& name : names) nearest.offer(name);
  std::string hint = nearest.hint();
  if (hint.empty() && starts_with(typed, "--o") && takes_output_path(command)) hint = "; -o says where to write";
  if (hint.empty()) hint = concat("; see tfgraph ", command.name, " --help");
  return usage_error(command.name, " has no flag ", in_quotes(typed), hint);
}

tfg::Error second_model(const Command& command, const Arguments& arguments) {
  const char* hint = arguments.has("output") || arguments.has("input") || arguments.has("op")
                         ? "; repeat a flag for each of its values"
                     : takes_output_path(command) && !arguments.has("o") ? "; -o says where to write"
                                                                         : "";
  return usage_error(command.name, " takes one model, but ", in_quotes(arguments.models[1]), " is a second", hint);
}

}  // namespace

Registration::Registration(Command command) {
  std::vector<Command>& all = registered_commands();
  const auto is_later = [&](const Command& other) { return std::string_view(other.name) > command.name; };
  const auto place = std::find_if(all.begin(), all.end(), is_later);
  all.insert(place, std::move(command));
}

const std::vector<Command>& commands() { return registered_commands(); }

std::vector<std::string> Arguments::values(std::string_view flag) const {
  std::vector<std::string> found;
  for (const auto& [name, given] : flags) {
    if (name == flag) found.push_back(given);
  }
  return found;
}

std::string Arguments::value(std::string_view flag, const std::string& fallback) const {
  return has(flag) ? values(flag).back() : fallback;
}

tfg::Result<std::int64_t> Arguments::number(std::string_view flag, std::int64_t fallback, std::int64_t least,
                                            std::int64_t most) const {
  if (!has(flag)) return fallback;
  const std::string text = value(flag);
  std::int64_t parsed = 0;
  const auto [end, code] = std::from_chars(text.data(), text.data() + text.size(), parsed);
  if (code == std::errc() && end == text.data() + text.size() && parsed >= least && parsed <= most) return parsed;
  return usage_error(with_dashes(flag), " takes a whole number from ", least, " to ", most, ", not ", in_quotes(text));
}

tfg::Result<Arguments> parse_arguments(const Command& command, int argc, char** argv) {
  constexpr int kFirstLongCode = 256;
  const std::vector<Flag> flags = flags_of(command);
  std::string short_flags = ":h";
  std::vector<option> options;
  for (const Flag& flag : flags) {
    const int code = is_short(flag.name) ? flag.name[0] : kFirstLongCode + static_cast<int>(options.size());
    options.push_back({flag.name, flag.value != nullptr ? required_argument : no_argument, nullptr, code});
    if (is_short(flag.name)) short_flags += concat(flag.name, flag.value != nullptr ? ":" : "");
  }
  options.push_back({});

  Arguments arguments;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there are no threads yet.
  for (int code = 0; (code = getopt_long(argc, argv, short_flags.c_str(), options.data(), nullptr)) != -1;) {
    if (code == ':') return usage_error(argv[optind - 1], " needs a value");
    const bool is_unknown_letter = optopt > 0 && optopt < kFirstLongCode;
    if (code == '?')
      return unknown_flag(command, is_unknown_letter ? concat('-', static_cast<char>(optopt)) : argv[optind - 1]);
    const auto found = std::find_if(options.begin(), options.end(), [&](const option& o) { return o.val == code; });
    if (optarg != nullptr && optarg == argv[optind - 1] && starts_with(optarg, "--")) {
      return usage_error(with_dashes(found->name), " needs a value");
    }
    arguments.flags.emplace_back(code == 'h' ? "help" : found->name, optarg != nullptr ? optarg : "");
  }
  arguments.models.assign(argv + optind, argv + argc);
  if (arguments.has("help")) return arguments;
  if (arguments.models.empty() || arguments.models.front().empty()) {
    return usage_error(command.name, " needs a model, as in: ", command.example);
  }
  if (command.compares_models && (arguments.models.size() != 2 || arguments.models.back().empty())) {
    return usage_error(command.name, " takes two models, as in: ", command.example);
  }
  if (arguments.models.size() > 1 && !command.reads_whole_models && !command.compares_models)
    return second_model(command, arguments);
  if (arguments.has("o") && arguments.value("o").empty()) return usage_error("-o needs a value");
  return arguments;
}

void print_help(const Command& command) {
  print(concat(command.summary, ".\n\nUsage: tfgraph ", command.name, ' ', command.usage, "\n\n"));
  Table table("  ");
  for (const Flag& flag : flags_of(command)) {
    table.add({concat(with_dashes(flag.name), ' ', flag.value != nullptr ? flag.value : ""), flag.help});
  }
  table.print();
  print(concat("\nExample: ", command.example, '\n'));
}

}  // namespace tfgraph
