// Package scratch knows the names of files that are still being written, and of tools' bookkeeping.
package scratch

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// The built-in list of temporary files. docs/configuration.md repeats it.
var (
	// temporaryNames are those of files, and of folders with all that they hold. Each starts with one of temporaryInitials.
	temporaryNames = []string{
		// Hadoop, Spark, Hive, Impala and Flink
		"_temporary", "_SUCCESS", "_started_[0-9]*", "_committed_[0-9]*", "_committed_vacuum*", "_spark_metadata", ".spark-staging-*",
		"__magic", "__magic_job-*", ".hive-staging*", "_tmp.*", "_task_tmp.*", "_impala_insert_staging", ".*.inprogress.*",
		// Delta and Hudi
		"_delta_log", "_change_data", "_symlink_format_manifest", ".hoodie", ".hoodie_partition_metadata*",
		// rsync, FTP servers and NFS
		".~tmp~", ".pureftpd-upload.*", ".in.*.", ".nfs[0-9a-f]*",
		// Office, LibreOffice and macOS
		"~$*", ".~lock.*", ".DS_Store", "._*",
	}
	// summaryNames are Parquet's. A folder of such a name may hold data.
	summaryNames        = []string{"_metadata", "_common_metadata"}
	temporaryExtensions = []string{
		".crc", ".tmp", "._copying_", ".inprogress", ".filepart", ".part", ".partial", ".uploading", ".crdownload", ".opdownload", ".download",
	}
)

// temporaryInitials spares ordinary names the patterns.
const temporaryInitials = "_.~"

// IsTemporary reports whether a path has such a name, or lies in such a folder.
func IsTemporary(key string) bool {
	for name := range strings.SplitSeq(key, "/") {
		if isTemporaryName(name) {
			return true
		}
	}
	return slices.Contains(temporaryExtensions, strings.ToLower(path.Ext(key))) || slices.Contains(summaryNames, path.Base(key))
}

func isTemporaryName(name string) bool {
	matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }
	return name != "" && strings.IndexByte(temporaryInitials, name[0]) >= 0 && slices.ContainsFunc(temporaryNames, matches)
}
