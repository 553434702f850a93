#pragma once

#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/strings.hpp"

namespace tfgraph_lite::detail::audit {

/// Takes the next string out of JSON text. Escapes of ASCII are undone, since they could hide a word.
inline std::string take_json_string(std::string_view& json) {
  json = tail(tail(json, json.find('"')), 1);
  std::string text;
  while (!json.empty() && json.front() != '"') {
    const std::string_view digits = head(tail(json, 2), 4);
    unsigned code = 0;
    const bool is_code = starts_with(json, "\\u") &&
                         std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ec == std::errc();
    const std::size_t size = is_code ? 6 : json.front() == '\\' ? 2 : 1;
    text += !is_code ? head(json, size).back() : code < 0x80 ? static_cast<char>(code) : '?';
    json = tail(json, size);
  }
  json = tail(json, 1);
  return text;
}

/// Adds the name of each Lambda layer in a Keras configuration. Keras runs such a layer's stored Python on loading.
inline void find_lambda_layers(std::string_view json, std::vector<std::string>& names) {
  std::string previous;
  std::string last_name;
  bool awaits_name = false;
  while (contains(json, "\"")) {
    std::string text = take_json_string(json);
    if (previous == "class_name" &&
        (text == "Lambda" || ends_with(text, ">Lambda") || (text == "__lambda__" && !awaits_name))) {
      if (text != "__lambda__" || names.empty() || names.back() != last_name) names.push_back(last_name);
      awaits_name = text != "__lambda__";
    } else if (previous == "name") {
      last_name = head(text, 256);
      if (std::exchange(awaits_name, false)) names.back() = last_name;
    }
    previous = std::move(text);
  }
}

}  // namespace tfgraph_lite::detail::audit
