package iceberg

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"regexp"
	"strconv"
	"time"

	ice "github.com/apache/iceberg-go"
	icetable "github.com/apache/iceberg-go/table"

	"arrowfeed/internal/schema"
	"arrowfeed/internal/table"
)

const (
	lastAddedSchema = -1
	// discardPatience is short, since a sync that is stopping waits for it.
	discardPatience = 5 * time.Second
)

// draft is a snapshot in the making.
type draft struct {
	*target
	base         *version
	id, sequence int64
	places       icetable.LocationProvider
	// old is the layout of base, and layout that of the files that are written.
	old, layout *layout

	writing  *fileWriter
	lastLoad table.Load
	added    []ice.DataFile
	removed  map[string]bool
	// merging says that rows are only moved.
	merging bool
	// written lists the files that nothing can refer to yet.
	written []string
}

func (t *target) newDraft(base *version) (_ *draft, err error) {
	d := &draft{target: t, base: base, removed: map[string]bool{}}
	d.id = 1 + mathrand.Int64N(math.MaxInt64)
	d.sequence = base.Metadata().LastSequenceNumber() + 1
	if d.places, err = base.LocationProvider(); err != nil {
		return nil, err
	}
	d.old, err = findLayout(base.state.Columns, base.Schema())
	d.layout = d.old
	return d, err
}

func (d *draft) reshape(columns schema.Schema) (err error) {
	d.layout, err = d.old.evolve(columns, d.base.Metadata().LastColumnID())
	return err
}

// A file's name holds its table's identity, and the sequence number of the commit that it is for.
// Once the table has used that number, a file that no snapshot refers to never will be, whoever is writing.
var ownName = regexp.MustCompile(`/arrowfeed-([0-9a-f-]{36})-(\d+)-\w+\.(?:parquet|avro)$`)

func (d *draft) newName(extension string) string {
	return fmt.Sprintf("arrowfeed-%s-%d-%s.%s", d.base.Metadata().TableUUID(), d.sequence, rand.Text(), extension)
}

// isSettled reports whether a file was written by a sync of this table, for a commit that has been made or never will be.
func (v *version) isSettled(path string) bool {
	parts := ownName.FindStringSubmatch(path)
	if parts == nil || parts[1] != v.Metadata().TableUUID().String() {
		return false
	}
	sequence, err := strconv.ParseInt(parts[2], 10, 64)
	return err == nil && sequence <= v.Metadata().LastSequenceNumber()
}

// commit makes a snapshot even if no row has changed, since that is what keeps a racing writer out.
func (d *draft) commit(ctx context.Context, next table.State) error {
	if err := d.closeFile(); err != nil {
		return err
	}
	updates, schemaID, err := d.schemaUpdates()
	if err != nil {
		return err
	}
	snapshot, rows, err := d.writeSnapshot(schemaID)
	if err != nil {
		return err
	}
	stored := state{State: next, Snapshot: d.id, Sequence: d.sequence, Rows: rows}
	encoded, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	updates = append(updates,
		icetable.NewAddSnapshotUpdate(snapshot),
		icetable.NewSetSnapshotRefUpdate(icetable.MainBranch, d.id, icetable.BranchRef, 0, 0, 0),
		icetable.NewSetPropertiesUpdate(ice.Properties{stateKey: string(encoded)}))
	if err := d.send(ctx, updates); err != nil {
		return err
	}
	d.base.state = stored
	return nil
}

func (d *draft) schemaUpdates() (updates []icetable.Update, id int, err error) {
	if d.layout.schema.Equals(d.base.Schema()) {
		return nil, d.base.Schema().ID, nil
	}
	updates = []icetable.Update{icetable.NewAddSchemaUpdate(d.layout.schema), icetable.NewSetCurrentSchemaUpdate(lastAddedSchema)}
	staged, err := icetable.UpdateTableMetadata(d.base.Metadata(), updates, "")
	if err != nil {
		return nil, 0, table.Refuse("Iceberg does not take the feed's columns: %v", err)
	}
	return updates, staged.CurrentSchema().ID, nil
}

// send never tries twice. After a failure it looks at the table, since the answer may only have been lost.
func (d *draft) send(ctx context.Context, updates []icetable.Update) error {
	written := d.written
	d.written = nil
	failure := d.update(ctx, d.base, updates...)
	if failure == nil {
		return nil
	}
	now, err := d.load(ctx)
	switch {
	case err != nil:
		return failure
	case now != nil && now.SnapshotByID(d.id) != nil:
		d.base.Table = now
		return nil
	case now != nil && d.hasLostTo(now):
		d.written = written
		return table.ErrMoved
	case d.base.differsFrom(now):
		return table.ErrMoved
	}
	return failure
}

func (d *draft) hasLostTo(now *icetable.Table) bool {
	for _, snapshot := range now.Metadata().Snapshots() {
		if snapshot.SequenceNumber == d.sequence {
			return true
		}
	}
	return false
}

// discard deletes the files of a draft that has certainly not been committed. A sweep finds any that it misses.
func (d *draft) discard() {
	if d.writing != nil {
		d.writing.abandon()
	}
	if len(d.written) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(d.withSDK(context.Background()), discardPatience)
	defer cancel()
	if v, err := d.open(ctx, d.base.Table); err == nil {
		_, _ = v.store.DeleteFiles(ctx, d.written)
	}
	d.written = nil
}
