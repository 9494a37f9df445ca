package config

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

// Ignores reports whether a key is never loaded.
func (e Events) Ignores(key string) bool { return e.WhyIgnored(key) != "" }

// WhyIgnored says why a key is never loaded, or is "".
func (e Events) WhyIgnored(key string) string {
	switch {
	case strings.HasSuffix(key, "/"), strings.HasSuffix(key, "_$folder$"):
		return "the key is ignored, because it marks a folder"
	case matchesAny(e.Ignore, key):
		return "the key is ignored, because it matches events.ignore"
	case matchesAny(e.Temporary, key):
		return "the key is ignored, because it matches events.temporary"
	case e.Temporary == nil && isTemporary(key):
		return "the key is ignored, because it names a temporary file or a tool's bookkeeping; to load it, set events.temporary to a list without it"
	}
	return ""
}

func matchesAny(patterns []string, key string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, key) })
}

func isTemporary(key string) bool {
	for name := range strings.SplitSeq(key, "/") {
		if isTemporaryName(name) {
			return true
		}
	}
	return slices.Contains(temporaryExtensions, strings.ToLower(path.Ext(key))) || slices.Contains(summaryNames, path.Base(key))
}

func isTemporaryName(name string) bool {
	return name != "" && strings.IndexByte(temporaryInitials, name[0]) >= 0 && matchesAny(temporaryNames, name)
}
