#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/analyze/capabilities.hpp"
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

/// Chosen from every op in TensorFlow's registry, and sorted. A test holds it against the registry's argument names.
inline constexpr Risk kRisks[] = {
    {"Abort", Capability::end_process},
    {"AllToAll", Capability::network},
    {"CSVDataset", Capability::read_files, "filenames"},
    {"CSVDatasetV2", Capability::read_files, "filenames"},
    {"CacheDataset", Capability::read_files, "filename", Use::if_not_empty},
    {"CacheDataset", Capability::write_files, "filename", Use::if_not_empty},
    {"CacheDatasetV2", Capability::read_files, "filename", Use::if_not_empty},
    {"CacheDatasetV2", Capability::write_files, "filename", Use::if_not_empty},
    {"CalibrationStatisticsSaver", Capability::write_files, "output_file_path"},
    {"CollectiveAllToAllV2", Capability::network},
    {"CollectiveAllToAllV3", Capability::network},
    {"CollectiveBcastRecv", Capability::network},
    {"CollectiveBcastRecvV2", Capability::network},
    {"CollectiveBcastSend", Capability::network},
    {"CollectiveBcastSendV2", Capability::network},
    {"CollectiveGather", Capability::network},
    {"CollectiveGatherV2", Capability::network},
    {"CollectiveInitializeCommunicator", Capability::network},
    {"CollectivePermute", Capability::network},
    {"CollectiveReduce", Capability::network},
    {"CollectiveReduceScatterV2", Capability::network},
    {"CollectiveReduceV2", Capability::network},
    {"CollectiveReduceV3", Capability::network},
    {"ConnectTPUEmbeddingHosts", Capability::network},
    {"CreateSummaryDbWriter", Capability::write_files, "db_uri"},
    {"CreateSummaryFileWriter", Capability::write_files, "logdir"},
    {"CrossReplicaSum", Capability::network},
    {"DTensorAllGather", Capability::network},
    {"DTensorAllReduce", Capability::network},
    {"DTensorAllScatter", Capability::network},
    {"DTensorAllToAll", Capability::network},
    {"DTensorReduceScatter", Capability::network},
    {"DTensorRestoreV2", Capability::read_files, "prefix", Use::checkpoint},
    {"DataServiceDataset", Capability::network, "address"},
    {"DataServiceDatasetV2", Capability::network, "address"},
    {"DataServiceDatasetV3", Capability::network, "address"},
    {"DataServiceDatasetV4", Capability::network, "address"},
    {"DatasetFromGraph", Capability::embedded_program},
    {"DatasetToTFRecord", Capability::write_files, "filename"},
    {"DebugIdentity", Capability::network, "debug_urls", Use::if_grpc_url},
    {"DebugIdentity", Capability::write_files, "debug_urls", Use::if_file_url},
    {"DebugIdentityV2", Capability::network, "debug_urls", Use::if_grpc_url},
    {"DebugIdentityV2", Capability::write_files, "debug_urls", Use::if_file_url},
    {"DebugIdentityV3", Capability::network, "debug_urls", Use::if_grpc_url},
    {"DebugIdentityV3", Capability::write_files, "debug_urls", Use::if_file_url},
    {"DebugNanCount", Capability::network, "debug_urls", Use::if_grpc_url},
    {"DebugNanCount", Capability::write_files, "debug_urls", Use::if_file_url},
    {"DebugNumericSummary", Capability::network, "debug_urls", Use::if_grpc_url},
    {"DebugNumericSummary", Capability::write_files, "debug_urls", Use::if_file_url},
    {"DecodeProtoV2", Capability::read_files, "descriptor_source", Use::if_plain_path},
    {"DistributedSave", Capability::network, "address"},
    {"DistributedSave", Capability::write_files, "directory"},
    {"DumpTensor", Capability::write_files, "log_dir_path"},
    {"EagerPyFunc", Capability::python, "token"},
    {"EncodeProto", Capability::read_files, "descriptor_source", Use::if_plain_path},
    {"ExperimentalCSVDataset", Capability::read_files, "filenames"},
    {"ExperimentalDatasetToTFRecord", Capability::write_files, "filename"},
    {"ExperimentalLMDBDataset", Capability::read_files, "filenames"},
    {"ExperimentalMatchingFilesDataset", Capability::read_files, "patterns"},
    {"ExperimentalSqlDataset", Capability::read_files, "data_source_name"},
    {"ExperimentalSqlDataset", Capability::write_files, "data_source_name"},
    {"FileSystemSetConfiguration", Capability::network, "scheme"},
    {"FixedLengthRecordDataset", Capability::read_files, "filenames"},
    {"FixedLengthRecordDatasetV2", Capability::read_files, "filenames"},
    {"FixedLengthRecordReader", Capability::read_files},
    {"FixedLengthRecordReaderV2", Capability::read_files},
    {"FixedUnigramCandidateSampler", Capability::read_files, "vocab_file", Use::if_not_empty},
    {"GenerateVocabRemapping", Capability::read_files, "new_vocab_file"},
    {"GenerateVocabRemapping", Capability::read_files, "old_vocab_file"},
    {"ImmutableConst", Capability::read_files, "memory_region_name"},
    {"ImportEvent", Capability::write_files},
    {"InitializeTableFromTextFile", Capability::read_files, "filename", Use::table},
    {"InitializeTableFromTextFileV2", Capability::read_files, "filename", Use::table},
    {"LMDBDataset", Capability::read_files, "filenames"},
    {"LMDBReader", Capability::read_files},
    {"ListSnapshotChunksDataset", Capability::read_files, "snapshot_path"},
    {"LoadAndRemapMatrix", Capability::read_files, "ckpt_path"},
    {"LoadDataset", Capability::read_files, "path"},
    {"MatchingFiles", Capability::read_files, "pattern"},
    {"MatchingFilesDataset", Capability::read_files, "patterns"},
    {"MergeV2Checkpoints", Capability::write_files, "destination_prefix", Use::checkpoint},
    {"MlirPassthroughOp", Capability::embedded_program},
    {"NcclAllReduce", Capability::network},
    {"NcclBroadcast", Capability::network},
    {"NcclReduce", Capability::network},
    {"PrintV2", Capability::write_files, "output_stream", Use::if_file_url},
    {"PyFunc", Capability::python, "token"},
    {"PyFuncStateless", Capability::python, "token"},
    {"ReadFile", Capability::read_files, "filename"},
    {"ReaderRead", Capability::read_files},
    {"ReaderReadUpTo", Capability::read_files},
    {"ReaderReadUpToV2", Capability::read_files},
    {"ReaderReadV2", Capability::read_files},
    {"RecordInput", Capability::read_files, "file_pattern"},
    {"Recv", Capability::network, "send_device"},
    {"RegisterDataset", Capability::network, "address"},
    {"RegisterDatasetV2", Capability::network, "address"},
    {"RemoteCall", Capability::network, "target"},
    {"Restore", Capability::read_files, "file_pattern", Use::checkpoint},
    {"RestoreSlice", Capability::read_files, "file_pattern", Use::checkpoint},
    {"RestoreV2", Capability::read_files, "prefix", Use::checkpoint},
    {"RpcCall", Capability::network},
    {"RpcClient", Capability::network, "server_address"},
    {"RpcServer", Capability::network, "server_address"},
    {"RpcServerRegister", Capability::network},
    {"RpcServerStart", Capability::network},
    {"Save", Capability::write_files, "filename", Use::checkpoint},
    {"SaveDataset", Capability::write_files, "path"},
    {"SaveDatasetV2", Capability::write_files, "path"},
    {"SaveSlices", Capability::write_files, "filename", Use::checkpoint},
    {"SaveV2", Capability::write_files, "prefix", Use::checkpoint},
    {"Send", Capability::network, "recv_device"},
    {"Skipgram", Capability::read_files, "filename"},
    {"SnapshotChunkDataset", Capability::read_files, "chunk_file"},
    {"SnapshotDataset", Capability::read_files, "path"},
    {"SnapshotDataset", Capability::write_files, "path"},
    {"SnapshotDatasetReader", Capability::read_files, "shard_dir"},
    {"SnapshotDatasetV2", Capability::read_files, "path"},
    {"SnapshotDatasetV2", Capability::write_files, "path"},
    {"SqlDataset", Capability::read_files, "data_source_name"},
    {"SqlDataset", Capability::write_files, "data_source_name"},
    {"StoreMinibatchStatisticsInFdo", Capability::write_files},
    {"TFRecordDataset", Capability::read_files, "filenames"},
    {"TFRecordDatasetV2", Capability::read_files, "filenames"},
    {"TFRecordReader", Capability::read_files},
    {"TFRecordReaderV2", Capability::read_files},
    {"TPUCompileSucceededAssert", Capability::end_process},
    {"TPUExecute", Capability::embedded_program},
    {"TPUExecuteAndUpdateVariables", Capability::embedded_program},
    {"TextLineDataset", Capability::read_files, "filenames"},
    {"TextLineReader", Capability::read_files},
    {"TextLineReaderV2", Capability::read_files},
    {"TfLiteSubgraphExecute", Capability::embedded_program},
    {"WholeFileReader", Capability::read_files},
    {"WholeFileReaderV2", Capability::read_files},
    {"WorkerHeartbeat", Capability::end_process},
    {"WriteAudioSummary", Capability::write_files},
    {"WriteFile", Capability::write_files, "filename"},
    {"WriteGraphSummary", Capability::write_files},
    {"WriteHistogramSummary", Capability::write_files},
    {"WriteImageSummary", Capability::write_files},
    {"WriteRawProtoSummary", Capability::write_files},
    {"WriteScalarSummary", Capability::write_files},
    {"WriteSummary", Capability::write_files},
    {"XlaAllReduce", Capability::network},
    {"XlaCallModule", Capability::embedded_program},
    {"XlaCustomCall", Capability::embedded_program, "target_name"},
    {"XlaCustomCallV2", Capability::embedded_program, "call_target_name"},
    {"XlaRecv", Capability::network},
    {"XlaReduceScatter", Capability::network},
    {"XlaSend", Capability::network},
    {"_HostRecv", Capability::network, "send_device"},
    {"_HostSend", Capability::network, "recv_device"},
    {"_NcclBroadcastRecv", Capability::network},
    {"_NcclBroadcastSend", Capability::network},
    {"_NcclReduceRecv", Capability::network},
    {"_NcclReduceSend", Capability::network},
    {"_Recv", Capability::network, "send_device"},
    {"_Send", Capability::network, "recv_device"},
    {"_TPUCompileMlir", Capability::embedded_program},
    {"_XlaHostComputeMlir", Capability::embedded_program},
};

inline Span<const Risk> risks_of(std::string_view op) {
  const Span<const Risk> all = kRisks;
  const Risk* first = std::partition_point(all.begin(), all.end(), [&](const Risk& risk) { return risk.op < op; });
  const Risk* last = first;
  while (last != all.end() && last->op == op) ++last;
  return {first, distance(first, last)};
}

}  // namespace tfgraph_lite::detail::audit
