#include "command.hpp"

#include <algorithm>
#include <charconv>

#include "output.hpp"

namespace tfgraph {
namespace {

using tfg::detail::concat;
using tfg::detail::in_quotes;
using tfg::detail::starts_with;

std::vector<Command>& registered_commands() {
  static std::vector<Command> all;
  return all;
}

std::vector<Flag> flags_of(const Command& command) {
  std::vector<Flag> flags = command.flags;
  flags.push_back({"tags", "A,B",
                   command.reads_whole_models ? "Has no effect here: every meta graph is read"
                                              : "Use the meta graph with these tags (default: serve, else the first)"});
  flags.push_back({"help", nullptr, "Print this help"});
  return flags;
}

bool is_short(std::string_view flag) { return flag.size() == 1; }
std::string with_dashes(std::string_view flag) { return concat(is_short(flag) ? "-" : "--", flag); }

bool takes_output_path(const Command& command) {
  return std::any_of(command.flags.begin(), command.flags.end(),
                     [](const Flag& flag) { return std::string_view(flag.name) == "o"; });
}

tfg::Error unknown_flag(const Command& command, std::string_view typed) {
  std::vector<std::string> names;  // `nearest` only points at what it is offered.
  for (const Flag& flag : flags_of(command)) names.push_back(with_dashes(flag.name));
  tfg::detail::Suggestions nearest(typed);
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

// Not getopt_long: it takes abbreviations, which a new flag would break, and reads `-output` as `-o utput`.
tfg::Result<Arguments> parse_arguments(const Command& command, int argc, char** argv) {
  const std::vector<Flag> flags = flags_of(command);
  Arguments arguments;
  for (int i = 1; i < argc; ++i) {
    const std::string_view word = std::string_view(argv[i]) == "-h" ? "--help" : argv[i];
    if (word == "--") {
      arguments.models.insert(arguments.models.end(), argv + i + 1, argv + argc);
      break;
    }
    if (word == "-" || !starts_with(word, "-")) {
      arguments.models.emplace_back(word);
      continue;
    }
    const std::string_view typed = word.substr(0, word.find('='));
    const auto flag =
        std::find_if(flags.begin(), flags.end(), [&](const Flag& one) { return with_dashes(one.name) == typed; });
    if (flag == flags.end()) return unknown_flag(command, typed);
    if (flag->value == nullptr && typed != word) return usage_error(typed, " takes no value");
    if (flag->value == nullptr || typed != word) {
      arguments.flags.emplace_back(flag->name, tfg::detail::tail(word, typed.size() + 1));
    } else if (i + 1 < argc && !starts_with(argv[i + 1], "--")) {
      arguments.flags.emplace_back(flag->name, argv[++i]);
    } else {
      return usage_error(typed, " needs a value");
    }
  }
  if (arguments.has("help")) return arguments;
  if (arguments.models.empty() || arguments.models.front().empty()) {
    return usage_error(command.name, " needs a model, as in: ", command.example);
  }
  if (arguments.models.size() > 1 && !command.reads_whole_models) return second_model(command, arguments);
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
