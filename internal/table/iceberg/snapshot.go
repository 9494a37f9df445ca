package iceberg

import (
	"bytes"
	"slices"
	"strconv"
	"time"

	ice "github.com/apache/iceberg-go"
	icetable "github.com/apache/iceberg-go/table"
)

const (
	// manifestEntries bounds a manifest, and so what a correction writes again.
	manifestEntries = 128
	// mostSmallManifests may be less than half full, before they are merged.
	mostSmallManifests = 8
)

// tally counts data files.
type tally struct{ files, rows, size int64 }

func (t *tally) add(rows, size int64) {
	t.files++
	t.rows += rows
	t.size += size
}

// snapshotWriter writes the manifests of a draft.
type snapshotWriter struct {
	*draft
	schema            *ice.Schema
	pending           []ice.ManifestEntry
	listed            []ice.ManifestFile
	came, went, total tally
}

func (d *draft) writeSnapshot(schemaID int) (_ *icetable.Snapshot, rows int64, err error) {
	w := snapshotWriter{draft: d, schema: ice.NewSchema(schemaID, d.layout.schema.Fields()...)}
	if err := w.writeManifests(); err != nil {
		return nil, 0, err
	}
	snapshot := &icetable.Snapshot{
		SnapshotID: d.id, ParentSnapshotID: d.base.currentID(), SequenceNumber: d.sequence, SchemaID: &schemaID,
		TimestampMs:  max(time.Now().UnixMilli(), d.base.Metadata().LastUpdatedMillis()),
		ManifestList: d.places.NewMetadataLocation(d.newName("avro")),
		Summary:      w.summary(),
	}
	var list bytes.Buffer
	if err := ice.WriteManifestList(formatVersion, &list, d.id, snapshot.ParentSnapshotID, &d.sequence, 0, w.listed); err != nil {
		return nil, 0, err
	}
	return snapshot, w.total.rows, d.put(snapshot.ManifestList, list.Bytes())
}

func (d *draft) put(path string, content []byte) error {
	d.written = append(d.written, path)
	return d.base.store.WriteFile(path, content)
}

func (w *snapshotWriter) writeManifests() error {
	old, err := w.manifests.current(w.base)
	if err != nil {
		return err
	}
	small := 0
	for _, m := range old {
		if m.isSmall() {
			small++
		}
	}
	for _, m := range old {
		if err := w.carry(m, small >= mostSmallManifests && m.isSmall()); err != nil {
			return err
		}
	}
	for _, file := range w.added {
		w.came.add(file.Count(), file.FileSizeBytes())
		w.total.add(file.Count(), file.FileSizeBytes())
		if err := w.enter(ice.NewManifestEntry(ice.EntryStatusADDED, &w.id, nil, nil, file)); err != nil {
			return err
		}
	}
	return w.flush()
}

func (m manifest) isSmall() bool { return len(m.files) < manifestEntries/2 }

// carry brings an old manifest's files into the snapshot.
func (w *snapshotWriter) carry(m manifest, merge bool) error {
	for _, file := range m.files {
		if w.removed[file.path] {
			w.went.add(file.rows, file.size)
		} else {
			w.total.add(file.rows, file.size)
		}
	}
	if !merge && !slices.ContainsFunc(m.files, func(f dataFile) bool { return w.removed[f.path] }) {
		w.listed = append(w.listed, m.ManifestFile)
		return nil
	}
	for entry, err := range m.Entries(w.base.store, true) {
		if err == nil {
			entry, err = w.carried(entry)
		}
		if err == nil {
			err = w.enter(entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *snapshotWriter) carried(entry ice.ManifestEntry) (ice.ManifestEntry, error) {
	file := entry.DataFile()
	if !w.removed[file.FilePath()] {
		return ice.NewManifestEntry(ice.EntryStatusEXISTING, new(entry.SnapshotID()), new(entry.SequenceNum()), entry.FileSequenceNum(), file), nil
	}
	// Bounds are values of rows, which must not outlive them.
	boundless, err := ice.NewDataFileBuilder(w.base.Spec(), ice.EntryContentData, file.FilePath(), file.FileFormat(), nil, nil, nil, file.Count(), file.FileSizeBytes())
	if err != nil {
		return nil, err
	}
	return ice.NewManifestEntry(ice.EntryStatusDELETED, &w.id, new(entry.SequenceNum()), entry.FileSequenceNum(), boundless.Build()), nil
}

func (w *snapshotWriter) enter(entry ice.ManifestEntry) error {
	w.pending = append(w.pending, entry)
	if len(w.pending) < manifestEntries {
		return nil
	}
	return w.flush()
}

func (w *snapshotWriter) flush() error {
	if len(w.pending) == 0 {
		return nil
	}
	var content bytes.Buffer
	path := w.places.NewMetadataLocation(w.newName("avro"))
	written, err := ice.WriteManifest(path, &content, formatVersion, w.base.Spec(), w.schema, w.id, w.pending)
	if err != nil {
		return err
	}
	w.pending = nil
	w.listed = append(w.listed, written)
	return w.put(path, content.Bytes())
}

func (w *snapshotWriter) summary() *icetable.Summary {
	summary := &icetable.Summary{Operation: icetable.OpOverwrite, Properties: ice.Properties{}}
	switch {
	case w.merging:
		summary.Operation = icetable.OpReplace
	case w.went.files == 0:
		summary.Operation = icetable.OpAppend
	case w.came.files == 0:
		summary.Operation = icetable.OpDelete
	}
	for name, count := range map[string]int64{
		"added-data-files": w.came.files, "added-records": w.came.rows, "added-files-size": w.came.size,
		"deleted-data-files": w.went.files, "deleted-records": w.went.rows, "removed-files-size": w.went.size,
		"total-data-files": w.total.files, totalRowsKey: w.total.rows, "total-files-size": w.total.size,
		"total-delete-files": 0, "total-position-deletes": 0, "total-equality-deletes": 0,
	} {
		summary.Properties[name] = strconv.FormatInt(count, 10)
	}
	return summary
}
