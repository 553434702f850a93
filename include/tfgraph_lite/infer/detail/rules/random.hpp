#pragma once

#include "tfgraph_lite/infer/detail/signature.hpp"

namespace tfgraph_lite::detail::inference {

inline constexpr Rule kRandomRules[] = {
    {"NonDeterministicInts ParameterizedTruncatedNormal RandomStandardNormal RandomUniform RandomUniformInt "
     "StatelessParameterizedTruncatedNormal StatelessRandomBinomial StatelessRandomGammaV2 StatelessRandomGammaV3 "
     "StatelessRandomNormal StatelessRandomNormalV2 StatelessRandomPoisson StatelessRandomUniform "
     "StatelessRandomUniformFullInt StatelessRandomUniformFullIntV2 StatelessRandomUniformInt "
     "StatelessRandomUniformIntV2 StatelessRandomUniformV2 StatelessTruncatedNormal StatelessTruncatedNormalV2 "
     "TruncatedNormal",
     "-> $0"},
    {"StatefulStandardNormal", "-> $1"},
    {"StatefulRandomBinomial StatefulStandardNormalV2 StatefulTruncatedNormal StatefulUniform StatefulUniformFullInt "
     "StatefulUniformInt",
     "-> $2"},
    {"RandomGamma RandomPoisson RandomPoissonV2", "* A -> [$0,A]"},
    {"RandomShuffle StatelessShuffle StochasticCastToInt", "A -> A"},
    {"Multinomial StatelessMultinomial", "[n,?] [] -> [n,#1]"},
    {"StatelessRandomGetKeyCounter StatelessRandomGetKeyCounterAlg", "[2] -> [1] [2] []"},
    {"AnonymousRandomSeedGenerator AnonymousSeedGenerator DummySeedGenerator StatelessRandomGetAlg", "-> []"},
    {"RngReadAndSkip", "-> [3]"},
    {"SobolSample", "[] [] [] -> [#1,#0]"},
    {"AllCandidateSampler FixedUnigramCandidateSampler LearnedUnigramCandidateSampler LogUniformCandidateSampler "
     "ThreadUnsafeUnigramCandidateSampler UniformCandidateSampler",
     "[n,?] -> [@num_sampled] [n,@num_true] [@num_sampled]"},
    {"ComputeAccidentalHits", "-> [?]"},
};

}  // namespace tfgraph_lite::detail::inference
