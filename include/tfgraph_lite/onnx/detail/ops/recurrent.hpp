#pragma once

#include <string_view>

#include "tfgraph_lite/onnx/detail/build/subgraphs.hpp"
#include "tfgraph_lite/onnx/detail/ops/shapes.hpp"

// Fused recurrent layers and cells.
namespace tfgraph_lite::detail::lowering {

/// cuDNN's parameters are the input kernels of the gates, their recurrent kernels, and two sets of biases. Its gates
/// are i, f, c, o and r, z, h; ONNX's are i, o, f, c and z, r, h.
inline Values cudnn_layer(Lowering& to) {
  const bool is_lstm = text_attr(to, "rnn_mode") == "lstm";
  const bool is_time_major = !is(to, "CudnnRNNV3") || flag(to, "time_major");
  if ((!is_lstm && text_attr(to, "rnn_mode") != "gru") || text_attr(to, "direction") != "unidirectional" ||
      text_attr(to, "input_mode") != "linear_input" || int_attr(to, "num_proj") != 0 ||
      (flag(to, "is_training") && float_attr(to, "dropout") != 0))
    return refuse_all(to, "it is not one plain LSTM or GRU layer");
  const auto by_time = [&](Value x) { return is_time_major ? shaped(x, repeated(3, -1)) : transpose(x, {1, 0, 2}); };
  const Value x = by_time(to.input(0)), state = by_time(to.input(1)), parameters = shaped(to.input(3), Ints{-1});
  const Index width = known_size(x, 2), units = known_size(state, 2);
  const Ints gates = is_lstm ? Ints{0, 3, 1, 2} : Ints{1, 0, 2};
  if (width < 1 || units < 1 || width > 1 << 24 || units > 1 << 24)
    return refuse_all(to, "the sizes of its input and state must be known");
  if (known_size(state, 0) > 1 || known_size(parameters, 0) < length(gates) * units * (width + units + 2))
    return refuse_all(to, "it is not one plain LSTM or GRU layer");
  Index start = 0;
  const auto next = [&](Index columns) {
    const Index first = std::exchange(start, start + length(gates) * units * columns);
    const Value block = reshape(slice(parameters, 0, first, start), Ints{length(gates), units, columns});
    return reshape(gather(block, ints(x, gates)), Ints{1, length(gates) * units, columns});
  };
  const Value kernel = next(width), recurrent = next(units), bias = next(1), recurrent_bias = next(1);
  Values inputs = {
      x,    kernel, recurrent, squeeze(join({bias, recurrent_bias}, 1), {2}), to.input(4) ? to.input(4) : omitted(x),
      state};
  Attributes attributes = {{"hidden_size", units}};
  if (is_lstm) inputs.push_back(by_time(to.input(2)));
  if (!is_lstm) attributes.emplace_back("linear_before_reset", 1);
  const Values made = make_many(is_lstm ? "LSTM" : "GRU", is_lstm ? 3 : 2, inputs, attributes);
  const Index batch = known_size(x, 1);
  Values outputs = {by_time(squeeze(shaped(made[0], Ints{known_size(x, 0), 1, batch, units}), {1}))};
  for (std::size_t port = 1; port < made.size(); ++port)
    outputs.push_back(by_time(shaped(made[port], Ints{1, batch, units})));
  return outputs;
}

/// One step, with the seven outputs of LSTMBlockCell. The weights are the five inputs from `first` on.
inline Values lstm_step(Lowering& to, Value x, Value cell, Value output, std::size_t first) {
  const Value product = shaped(make("MatMul", {join({x, output}, 1), to.input(first)}), Ints{-1, -1});
  Values gates = split_evenly(product + to.input(first + 4), 1, 4);
  if (is(to, "BlockLSTMV2")) std::swap(gates[1], gates[2]);
  const auto peeping = [&](Value gate, Value at_cell, std::size_t slot) {
    return sigmoid(flag(to, "use_peephole") ? gate + at_cell * to.input(first + slot) : gate);
  };
  const double forget_bias = float_attr(to, "forget_bias"), most = float_attr(to, "cell_clip");
  const Value input_gate = peeping(gates[0], cell, 1), candidate = tanh(gates[1]);
  const Value forget_gate = peeping(forget_bias == 0 ? gates[2] : gates[2] + forget_bias, cell, 2);
  Value next = candidate * input_gate + cell * forget_gate;
  if (most > 0) next = clip(next, -most, most);
  const Value output_gate = peeping(gates[3], next, 3), squashed = tanh(next);
  return {input_gate, next, forget_gate, output_gate, candidate, squashed, squashed * output_gate};
}

/// The steps past the longest sequence are zeros.
inline Values lstm_block(Lowering& to) {
  const Value x = shaped(to.input(1), repeated(3, -1)), count = as_scalar(to.input(0));
  const Value cell = shaped(to.input(2), Ints{-1, -1}), output = shaped(to.input(3), Ints{-1, -1});
  const auto step = [&](Value round, const Values& state) {
    Values all = lstm_step(to, gather(x, round), state[0], state[1], 4);
    for (Value& each : all) each = shaped(each, cell.shape());
    return Round{{all[1], all[6]}, all};
  };
  Values all = Loop{count, {}, {cell, output}, {cell.shape(), output.shape()}, 7}.build(step);
  all.erase(all.begin(), all.begin() + 2);
  for (Value& rows : all) rows = pad(rows, ints(x, {0, 0, 0}), sizes({size_of(x, 0), shape_of(cell)}) - shape_of(rows));
  return all;
}

inline Values gru_step(Lowering& to) {
  const Value x = shaped(to.input(0), Ints{-1, -1}), state = shaped(to.input(1), Ints{-1, -1});
  const auto dense = [&](Value last, std::size_t slot) {
    return shaped(make("Gemm", {join({x, last}, 1), to.input(slot), to.input(slot + 2)}),
                  Ints{-1, known_size(to.input(slot), 1)});
  };
  const Values gates = split_evenly(sigmoid(dense(state, 2)), 1, 2);
  const Value candidate = tanh(dense(state * gates[0], 3));
  return {gates[0], gates[1], candidate, gates[1] * (state - candidate) + candidate};
}

inline constexpr Row kRecurrentRows[] = {
    {"CudnnRNN CudnnRNNV2 CudnnRNNV3", cudnn_layer, "one LSTM or GRU layer in one direction, as Keras writes it"},
    {"LSTMBlockCell", [](Lowering& to) { return lstm_step(to, to.input(0), to.input(1), to.input(2), 3); }},
    {"BlockLSTM BlockLSTMV2", lstm_block},
    {"GRUBlockCell", gru_step},
};

}  // namespace tfgraph_lite::detail::lowering
