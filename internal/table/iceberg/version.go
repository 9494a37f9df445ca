package iceberg

import (
	"context"
	"encoding/json"
	"io"
	"strconv"

	"github.com/apache/iceberg-go/io/gocloud/blobfs"
	icetable "github.com/apache/iceberg-go/table"
	"gocloud.dev/blob"

	"arrowfeed/internal/table"
)

const (
	// stateKey is the table property that holds a state.
	stateKey      = "arrowfeed.state"
	formatVersion = 2
	totalRowsKey  = "total-records"
	// An upload holds its parts in memory. S3 takes none that is smaller.
	partBytes   = 5 << 20
	partsAtOnce = 2
)

// state is a table's State, and the snapshot that it describes.
type state struct {
	table.State
	Snapshot int64 `json:"snapshot"`
	Sequence int64 `json:"sequence"`
	Rows     int64 `json:"rows"`
}

// version is a table as it was at one moment.
type version struct {
	*icetable.Table
	state state
	store *blobfs.FileIO
	// create starts an upload.
	create func(path string) (io.WriteCloser, error)
}

// open refuses a table that cannot be changed safely. Its store lasts as long as ctx.
func (t *target) open(ctx context.Context, loaded *icetable.Table) (*version, error) {
	v := &version{Table: loaded}
	if json.Unmarshal([]byte(loaded.Properties()[stateKey]), &v.state) != nil {
		return nil, table.Refuse("it was not made by `sync`, and is left as it is; name another table, or drop it")
	}
	switch spec := loaded.Spec(); {
	case loaded.Metadata().Version() != formatVersion:
		return nil, table.Refuse("it has Iceberg's format %d, and `sync` writes format %d; drop it, and it is built again", loaded.Metadata().Version(), formatVersion)
	case spec.NumFields() > 0:
		return nil, table.Refuse("it has been partitioned, which `sync` does not do; remove its partition fields, or drop it and it is built again")
	case !v.state.Exists() && loaded.CurrentSnapshot() != nil:
		return nil, table.Refuse("it holds rows that `sync` did not write; name another table, or drop it")
	case v.state.Exists() && !v.state.leadsTo(loaded.Metadata()):
		return nil, table.Refuse("it was rolled back or replaced, so its rows are not those of its position; "+
			"make snapshot %d the current one again, or drop the table and it is built again", v.state.Snapshot)
	}
	files, err := loaded.FS(ctx)
	if err != nil {
		return nil, err
	}
	var inS3 bool
	if v.store, inS3 = files.(*blobfs.FileIO); !inS3 {
		return nil, table.Refuse("its files are not in S3; name another table, or another warehouse")
	}
	v.create = func(path string) (io.WriteCloser, error) {
		return v.store.NewWriter(ctx, path, true, &blob.WriterOptions{BufferSize: partBytes, MaxConcurrency: partsAtOnce})
	}
	return v, nil
}

// leadsTo reports whether the current snapshot is the state's, or was made from it, as by compaction.
func (s state) leadsTo(metadata icetable.Metadata) bool {
	current := metadata.CurrentSnapshot()
	for at := current; at != nil; at = metadata.SnapshotByID(*at.ParentSnapshotID) {
		switch {
		case at.SnapshotID == s.Snapshot:
			return true
		case at.SequenceNumber <= s.Sequence, at.ParentSnapshotID == nil:
			return false
		case *at.ParentSnapshotID == s.Snapshot:
			return true
		}
	}
	// The snapshots between them have expired, and only the number of rows can tell.
	return current != nil && current.Summary != nil && current.Summary.Properties[totalRowsKey] == strconv.FormatInt(s.Rows, 10)
}

// currentID is nil before the first snapshot.
func (v *version) currentID() *int64 {
	if current := v.CurrentSnapshot(); current != nil {
		return &current.SnapshotID
	}
	return nil
}

// unmoved holds for as long as nobody else changes the table's rows or columns.
func (v *version) unmoved() []icetable.Requirement {
	return []icetable.Requirement{
		icetable.AssertTableUUID(v.Metadata().TableUUID()),
		icetable.AssertRefSnapshotID(icetable.MainBranch, v.currentID()),
		icetable.AssertCurrentSchemaID(v.Schema().ID),
		icetable.AssertLastAssignedFieldID(v.Metadata().LastColumnID()),
	}
}

// update commits to a table that is unmoved, and has v describe the result.
func (t *target) update(ctx context.Context, v *version, updates ...icetable.Update) error {
	ctx, cancel := context.WithTimeout(t.withSDK(ctx), patience)
	defer cancel()
	metadata, location, err := t.catalog.CommitTable(ctx, t.name, v.unmoved(), updates)
	if err != nil {
		return err
	}
	before := v.Metadata()
	v.Table = icetable.New(t.name, metadata, location, v.FS, t.catalog)
	v.removeOldMetadata(before)
	return nil
}

// removeOldMetadata deletes the metadata files that have dropped out of the table's log.
func (v *version) removeOldMetadata(before icetable.Metadata) {
	if !v.Properties().GetBool(icetable.MetadataDeleteAfterCommitEnabledKey, false) {
		return
	}
	logged := map[string]bool{}
	for entry := range v.Metadata().PreviousFiles() {
		logged[entry.MetadataFile] = true
	}
	for entry := range before.PreviousFiles() {
		if !logged[entry.MetadataFile] {
			_ = v.store.Remove(entry.MetadataFile) // it holds no rows, and a REST catalog may have deleted it
		}
	}
}
