package iceberg

import (
	"encoding/binary"
	"math"

	ice "github.com/apache/iceberg-go"

	"arrowfeed/internal/table"
)

// dataFile is what is needed of a manifest's entry, whose statistics can be large.
type dataFile struct {
	path       string
	format     ice.FileFormat
	rows, size int64
	// least and most bound its sources and, apart from that, its generations.
	least, most table.Load
}

// manifest lists data files that are in a snapshot.
type manifest struct {
	ice.ManifestFile
	files []dataFile
}

// manifestCache has the files of the manifests that were last asked for. A manifest never changes.
type manifestCache map[string][]dataFile

// current returns the manifests of the current snapshot.
func (c *manifestCache) current(v *version) (manifests []manifest, err error) {
	snapshot := v.CurrentSnapshot()
	if snapshot == nil {
		return nil, nil
	}
	listed, err := snapshot.Manifests(v.store)
	if err != nil {
		return nil, err
	}
	next := manifestCache{}
	for _, m := range listed {
		files, known := (*c)[m.FilePath()]
		if !known {
			if files, err = v.filesOf(m); err != nil {
				return nil, err
			}
		}
		next[m.FilePath()] = files
		if len(files) == 0 {
			continue
		}
		if m.ManifestContent() != ice.ManifestContentData {
			return nil, table.Refuse("another engine has left delete files in it; have that engine compact them away, or drop the table and it is built again")
		}
		manifests = append(manifests, manifest{m, files})
	}
	*c = next
	return manifests, nil
}

func (v *version) filesOf(m ice.ManifestFile) (files []dataFile, err error) {
	source, _ := v.Schema().FindFieldByName(table.SourceColumn)
	generation, _ := v.Schema().FindFieldByName(table.GenerationColumn)
	bound := func(values map[int][]byte, unknown table.Load) table.Load {
		if value, known := values[source.ID]; known {
			unknown.Source = string(value)
		}
		if value := values[generation.ID]; len(value) == 8 {
			unknown.Generation = int(binary.LittleEndian.Uint64(value))
		}
		return unknown
	}
	for entry, err := range m.Entries(v.store, true) {
		if err != nil {
			return nil, err
		}
		file := entry.DataFile()
		files = append(files, dataFile{
			path: file.FilePath(), format: file.FileFormat(), rows: file.Count(), size: file.FileSizeBytes(),
			least: bound(file.LowerBoundValues(), table.Load{}),
			most:  bound(file.UpperBoundValues(), table.Load{Source: "\xff", Generation: math.MaxInt}),
		})
	}
	return files, nil
}
