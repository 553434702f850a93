#pragma once

#include "tfgraph_lite/infer/detail/rules/elementwise.hpp"

namespace tfgraph_lite::detail::inference {

inline void substring(Context& c) { c.out(0, broadcast(c, c.in(0), c.in(1))); }

inline void unicode_decode(Context& c) {
  c.out_all(of_rank(1));
  c.out(0, dims({element_count(c.in(0)) + 1}));
}

inline void unicode_encode(Context& c) { c.out(0, dims({at(c.ranked(1, 1), 0) - 1})); }

inline constexpr Rule kStringRules[] = {
    {"AsString DecodeBase64 DecodeCompressed EncodeBase64 RegexFullMatch RegexReplace StaticRegexFullMatch "
     "StaticRegexReplace StringLength StringLower StringStrip StringToHashBucket StringToHashBucketFast "
     "StringToHashBucketStrong StringToNumber StringUpper UnicodeScript UnicodeTranscode",
     unchanged},
    {"Substr", substring},
    {"StringJoin", scalars_or_same},
    {"StringFormat", "-> []"},
    {"StringSplit StringSplitV2", "[?] [] -> [?,2] [?] [2]"},
    {"UnicodeDecode UnicodeDecodeWithOffsets", unicode_decode},
    {"UnicodeEncode", unicode_encode},
    {"StringNGrams", "[?] [n] -> [?] [n]"},
};

}  // namespace tfgraph_lite::detail::inference
