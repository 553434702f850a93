#pragma once

#include "tfgraph_lite/infer/detail/signature.hpp"

namespace tfgraph_lite::detail::inference {

inline void lstm_cell_gradient(Context& c) {
  const Shape state = dims({at(c.ranked(0, 2), 0), at(c.ranked(1, 2), 1)});
  c.out_all(from(state, 1));
  c.out(0, state);
  c.out(1, with_size(state, 1, at(state, 1) * 4));
}

inline void block_lstm(Context& c) { c.out_all(with_size(c.ranked(1, 3), 2, at(c.ranked(8, 1), 0) / 4)); }

inline void gru_cell_gradient(Context& c) {
  match(c, "[b,i] [?,n] -> [b,i] [b,n]");
  c.out(3, dims({at(c.in(0), 0), at(c.in(2), 1)}));
}

inline void cudnn_rnn(Context& c) {
  const Shape hidden = c.ranked(1, 3);
  c.out(0, with_size(c.ranked(0, 3), 2, at(hidden, 2) * (c.text("direction") == "bidirectional" ? 2 : 1)));
  c.out(1, hidden);
  c.out(2, c.text("rnn_mode") != "lstm" ? Shape::scalar() : c.op() == "CudnnRNNV3" ? c.ranked(2, 3) : hidden);
}

inline void cudnn_weights_and_biases(Context& c) {
  const MaybeInt weights = c.integer(c.op() == "CudnnRNNParamsToCanonicalV2" ? "num_params_weights" : "num_params");
  for (Index port = 0; port < c.outputs(); ++port) c.out(port, of_rank(port < weights ? 2 : 1));
}

/// The outputs are the indices of every path, then the values, the shapes and the scores.
inline void ctc_beam_search(Context& c) {
  const Index paths = c.outputs() / 3;
  const Shape parts[] = {dims({kUnknown, 2}), of_rank(1), dims({2})};
  for (Index port = 0; port < 3 * paths; ++port) c.out(port, parts[port / paths]);
  c.out(3 * paths, dims({c.same(at(c.ranked(0, 3), 1), at(c.ranked(1, 1), 0)), paths}));
}

inline constexpr Rule kRecurrentRules[] = {
    {"GRUBlockCell LSTMBlockCell", "[b,?] [?,n] -> [b,n]"},
    {"LSTMBlockCellGrad", lstm_cell_gradient},
    {"GRUBlockCellGrad", gru_cell_gradient},
    {"BlockLSTM BlockLSTMV2", block_lstm},
    {"BlockLSTMGrad BlockLSTMGradV2",
     "* [t,b,i] [c,d] [e,f] [g,h] [j] [k] [l] [m] -> [t,b,i] [c,d] [e,f] [g,h] [j] [k] [l] [m]"},
    {"CudnnRNN CudnnRNNV2 CudnnRNNV3", cudnn_rnn},
    {"CudnnRNNBackprop CudnnRNNBackpropV2 CudnnRNNBackpropV3", "A B C D -> A B C D"},
    {"CudnnRNNParamsSize", "-> [1]"},
    {"CudnnRNNCanonicalToParams CudnnRNNCanonicalToParamsV2", "-> [?]"},
    {"CudnnRNNParamsToCanonical CudnnRNNParamsToCanonicalV2", cudnn_weights_and_biases},
    {"CTCLoss CTCLossV2", "[t,b,c] [n,?] [n] [b] -> [b] [t,b,c]"},
    {"CTCGreedyDecoder", "[?,b,?] [b] -> [?,2] [?] [2] [b,1]"},
    {"CTCBeamSearchDecoder", ctc_beam_search},
};

}  // namespace tfgraph_lite::detail::inference
