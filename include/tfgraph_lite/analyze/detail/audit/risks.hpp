#pragma once

#include <cstdint>
#include <string_view>

#include "tfgraph_lite/analyze/capabilities.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/base/span.hpp"

// The ops that can do more than compute.
namespace tfgraph_lite::detail::audit {

/// When an op uses its capability, and what can excuse it.
enum class Use : std::uint8_t {
  always,
  if_not_empty,   ///< Only if its argument is not known to be empty.
  if_file_url,    ///< Only if its argument starts with `file://`.
  if_grpc_url,    ///< Only if its argument starts with `grpc://`.
  if_plain_path,  ///< Unless its argument starts with `local://` or `bytes://`.
  checkpoint,     ///< Excused as part of the saver.
  table,          ///< Excused if it reads one of the model's assets.
};

struct Risk {
  std::string_view op;
  Capability capability;
  std::string_view argument = {};  ///< The input or attr that holds the path or address.
  Use use = Use::always;
};

// clang-format off
/// Chosen from every op in TensorFlow's registry. A test holds it against the registry's argument names.
/// Here a row's `op` lists all the ops that share it, separated by spaces.
inline constexpr Risk kRisks[] = {
    {"FixedLengthRecordReader FixedLengthRecordReaderV2 LMDBReader ReaderRead ReaderReadUpTo ReaderReadUpToV2 "
     "ReaderReadV2 TFRecordReader TFRecordReaderV2 TextLineReader TextLineReaderV2 WholeFileReader WholeFileReaderV2",
     Capability::read_files},
    {"SnapshotChunkDataset", Capability::read_files, "chunk_file"},
    {"LoadAndRemapMatrix", Capability::read_files, "ckpt_path"},
    {"ExperimentalSqlDataset SqlDataset", Capability::read_files, "data_source_name"},
    {"DecodeProtoV2 EncodeProto", Capability::read_files, "descriptor_source", Use::if_plain_path},
    {"RecordInput", Capability::read_files, "file_pattern"},
    {"Restore RestoreSlice", Capability::read_files, "file_pattern", Use::checkpoint},
    {"ReadFile Skipgram", Capability::read_files, "filename"},
    {"CacheDataset CacheDatasetV2", Capability::read_files, "filename", Use::if_not_empty},
    {"InitializeTableFromTextFile InitializeTableFromTextFileV2", Capability::read_files, "filename", Use::table},
    {"CSVDataset CSVDatasetV2 ExperimentalCSVDataset ExperimentalLMDBDataset FixedLengthRecordDataset "
     "FixedLengthRecordDatasetV2 LMDBDataset TFRecordDataset TFRecordDatasetV2 TextLineDataset",
     Capability::read_files, "filenames"},
    {"ImmutableConst", Capability::read_files, "memory_region_name"},
    {"GenerateVocabRemapping", Capability::read_files, "new_vocab_file"},
    {"GenerateVocabRemapping", Capability::read_files, "old_vocab_file"},
    {"LoadDataset SnapshotDataset SnapshotDatasetV2", Capability::read_files, "path"},
    {"MatchingFiles", Capability::read_files, "pattern"},
    {"ExperimentalMatchingFilesDataset MatchingFilesDataset", Capability::read_files, "patterns"},
    {"DTensorRestoreV2 RestoreV2", Capability::read_files, "prefix", Use::checkpoint},
    {"SnapshotDatasetReader", Capability::read_files, "shard_dir"},
    {"ListSnapshotChunksDataset", Capability::read_files, "snapshot_path"},
    {"FixedUnigramCandidateSampler", Capability::read_files, "vocab_file", Use::if_not_empty},
    {"AllToAll CollectiveAllToAllV2 CollectiveAllToAllV3 CollectiveBcastRecv CollectiveBcastRecvV2 "
     "CollectiveBcastSend CollectiveBcastSendV2 CollectiveGather CollectiveGatherV2 CollectiveInitializeCommunicator "
     "CollectivePermute CollectiveReduce CollectiveReduceScatterV2 CollectiveReduceV2 CollectiveReduceV3 "
     "ConnectTPUEmbeddingHosts CrossReplicaSum DTensorAllGather DTensorAllReduce DTensorAllScatter DTensorAllToAll "
     "DTensorReduceScatter NcclAllReduce NcclBroadcast NcclReduce RpcCall RpcServerRegister RpcServerStart "
     "XlaAllReduce XlaRecv XlaReduceScatter XlaSend _NcclBroadcastRecv _NcclBroadcastSend _NcclReduceRecv "
     "_NcclReduceSend", Capability::network},
    {"DataServiceDataset DataServiceDatasetV2 DataServiceDatasetV3 DataServiceDatasetV4 DistributedSave "
     "RegisterDataset RegisterDatasetV2", Capability::network, "address"},
    {"DebugIdentity DebugIdentityV2 DebugIdentityV3 DebugNanCount DebugNumericSummary",
     Capability::network, "debug_urls", Use::if_grpc_url},
    {"Send _HostSend _Send", Capability::network, "recv_device"},
    {"FileSystemSetConfiguration", Capability::network, "scheme"},
    {"Recv _HostRecv _Recv", Capability::network, "send_device"},
    {"RpcClient RpcServer", Capability::network, "server_address"},
    {"RemoteCall", Capability::network, "target"},
    {"ImportEvent StoreMinibatchStatisticsInFdo WriteAudioSummary WriteGraphSummary WriteHistogramSummary "
     "WriteImageSummary WriteRawProtoSummary WriteScalarSummary WriteSummary", Capability::write_files},
    {"ExperimentalSqlDataset SqlDataset", Capability::write_files, "data_source_name"},
    {"CreateSummaryDbWriter", Capability::write_files, "db_uri"},
    {"DebugIdentity DebugIdentityV2 DebugIdentityV3 DebugNanCount DebugNumericSummary",
     Capability::write_files, "debug_urls", Use::if_file_url},
    {"MergeV2Checkpoints", Capability::write_files, "destination_prefix", Use::checkpoint},
    {"DistributedSave", Capability::write_files, "directory"},
    {"DatasetToTFRecord ExperimentalDatasetToTFRecord WriteFile", Capability::write_files, "filename"},
    {"Save SaveSlices", Capability::write_files, "filename", Use::checkpoint},
    {"CacheDataset CacheDatasetV2", Capability::write_files, "filename", Use::if_not_empty},
    {"DumpTensor", Capability::write_files, "log_dir_path"},
    {"CreateSummaryFileWriter", Capability::write_files, "logdir"},
    {"CalibrationStatisticsSaver", Capability::write_files, "output_file_path"},
    {"PrintV2", Capability::write_files, "output_stream", Use::if_file_url},
    {"SaveDataset SaveDatasetV2 SnapshotDataset SnapshotDatasetV2", Capability::write_files, "path"},
    {"SaveV2", Capability::write_files, "prefix", Use::checkpoint},
    {"EagerPyFunc PyFunc PyFuncStateless", Capability::python, "token"},
    {"DatasetFromGraph MlirPassthroughOp TPUExecute TPUExecuteAndUpdateVariables TfLiteSubgraphExecute XlaCallModule "
     "_TPUCompileMlir _XlaHostComputeMlir", Capability::embedded_program},
    {"XlaCustomCallV2", Capability::embedded_program, "call_target_name"},
    {"XlaCustomCall", Capability::embedded_program, "target_name"},
    {"Abort TPUCompileSucceededAssert WorkerHeartbeat", Capability::end_process},
};
// clang-format on

inline Span<const Risk> risks_of(std::string_view op) {
  static const Table<Array<Risk>> by_op = [] {
    Table<Array<Risk>> all;
    for (const Risk& row : kRisks) {
      for (std::string_view ops = row.op; !ops.empty();) {
        const std::string_view name = next_part(ops, ' ');
        all[name].push_back({name, row.capability, row.argument, row.use});
      }
    }
    return all;
  }();
  const Array<Risk>* found = by_op.find(op);
  return found != nullptr ? Span<const Risk>(*found) : Span<const Risk>();
}

}  // namespace tfgraph_lite::detail::audit
