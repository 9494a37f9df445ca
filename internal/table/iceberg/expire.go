package iceberg

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	ice "github.com/apache/iceberg-go"
	icetable "github.com/apache/iceberg-go/table"
	"golang.org/x/sync/errgroup"

	"arrowfeed/internal/table"
)

const (
	// sweepKey is the table property that has the manifest lists of expired snapshots, until their files are deleted.
	sweepKey = "arrowfeed.sweep"
	// sweptKey has the number of snapshots that were gone at the last sweep, which tells when another engine has expired more.
	sweptKey = "arrowfeed.swept"
	// Every commit rewrites the list of snapshots, so beyond mostSnapshots they are kept only for queries that may be running.
	mostSnapshots = 500
	queryTime     = 15 * time.Minute
	// A sweep reads every manifest, so it waits for this many snapshots, or a tenth of their time, or longestDelay.
	sweepAt      = 100
	longestDelay = time.Hour
	readsAtOnce  = 8
)

// expire removes old snapshots, and then the files that only they had.
func (t *target) expire(ctx context.Context, v *version) error {
	if err := t.sweep(ctx, v); err != nil || !v.mayDelete() {
		return err
	}
	tagged := map[int64]bool{}
	for _, ref := range v.Metadata().Refs() {
		tagged[ref.SnapshotID] = true
	}
	due := dueSnapshots(v.Metadata().Snapshots(), tagged, t.keep, time.Now())
	if len(due) == 0 || len(due) < sweepAt && time.Since(t.expired) < min(t.keep/10, longestDelay) {
		return nil
	}
	var ids []int64
	var lists []string
	for _, snapshot := range due[:min(len(due), mostSnapshots)] {
		ids = append(ids, snapshot.SnapshotID)
		lists = append(lists, snapshot.ManifestList)
	}
	encoded, err := json.Marshal(lists)
	if err != nil {
		return err
	}
	err = t.tend(ctx, v, icetable.NewRemoveSnapshotsUpdate(ids, false), icetable.NewSetPropertiesUpdate(ice.Properties{sweepKey: string(encoded)}))
	if err != nil {
		return err
	}
	t.expired = time.Now()
	return t.expire(ctx, v)
}

func (v *version) mayDelete() bool { return v.Properties().GetBool(icetable.GCEnabledKey, true) }

// tend commits updates that change no rows.
func (t *target) tend(ctx context.Context, v *version, updates ...icetable.Update) error {
	err := t.update(ctx, v, updates...)
	if err != nil && t.hasMoved(ctx, v) {
		return table.ErrMoved
	}
	return err
}

// dueSnapshots counts a snapshot's age from when the next one took its place, since queries start on it until then.
func dueSnapshots(all []icetable.Snapshot, tagged map[int64]bool, keep time.Duration, now time.Time) (due []icetable.Snapshot) {
	all = slices.SortedFunc(slices.Values(all), func(a, b icetable.Snapshot) int { return cmp.Compare(a.SequenceNumber, b.SequenceNumber) })
	for i := range len(all) - 1 {
		age := now.Sub(time.UnixMilli(all[i+1].TimestampMs))
		surplus := len(all)-i > mostSnapshots
		if !tagged[all[i].SnapshotID] && (age >= keep || surplus && age >= queryTime) {
			due = append(due, all[i])
		}
	}
	return due
}

// sweep deletes the files of expired snapshots and of failed commits. If it is cut short, the next one does the rest.
func (t *target) sweep(ctx context.Context, v *version) error {
	var expired, kept []string
	pending := json.Unmarshal([]byte(v.Properties()[sweepKey]), &expired) == nil
	gone := strconv.FormatInt(v.Metadata().LastSequenceNumber()-int64(len(v.Metadata().Snapshots())), 10)
	if !pending && gone == v.Properties().Get(sweptKey, "0") || !v.mayDelete() {
		return nil
	}
	for _, snapshot := range v.Metadata().Snapshots() {
		kept = append(kept, snapshot.ManifestList)
	}
	needed, err := v.reach(kept, func(err error) error { return err })
	if err != nil {
		return err
	}
	old, err := v.reach(expired, unlessMissing)
	if err != nil {
		return err
	}
	if err := v.findSettled(old.data); err != nil {
		return err
	}
	// A file goes before the one that names it.
	maps.DeleteFunc(old.data, func(path string, _ bool) bool { return old.manifests[path] || old.lists[path] })
	for _, paths := range []pathSet{old.data, old.manifests, old.lists} {
		maps.DeleteFunc(paths, func(path string, _ bool) bool { return needed.has(path) })
		if _, err := v.store.DeleteFiles(ctx, slices.Collect(maps.Keys(paths))); err != nil {
			return firstOf(err)
		}
	}
	return t.tend(ctx, v, icetable.NewRemovePropertiesUpdate([]string{sweepKey}), icetable.NewSetPropertiesUpdate(ice.Properties{sweptKey: gone}))
}

// firstOf keeps a message short where every file has failed alike.
func firstOf(err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return firstOf(joined.Unwrap()[0])
	}
	return err
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (v *version) findSettled(found pathSet) error {
	return v.store.WalkDir(v.Location(), func(path string, _ fs.DirEntry, err error) error {
		if err == nil && v.isSettled(path) {
			found[path] = true
		}
		return unlessMissing(err)
	})
}

type pathSet map[string]bool

// reached has the files of some snapshots.
type reached struct{ lists, manifests, data pathSet }

func (r reached) has(path string) bool { return r.lists[path] || r.manifests[path] || r.data[path] }

// reach finds the files that manifest lists lead to. It fails on what check leaves of an error.
func (v *version) reach(lists []string, check func(error) error) (reached, error) {
	found := reached{pathSet{}, pathSet{}, pathSet{}}
	var mu sync.Mutex
	add := func(to pathSet, path string) (isNew bool) {
		mu.Lock()
		defer mu.Unlock()
		isNew = !to[path]
		to[path] = true
		return isNew
	}
	follow := func(m ice.ManifestFile) error {
		for entry, err := range m.Entries(v.store, true) {
			if err != nil {
				return err
			}
			add(found.data, entry.DataFile().FilePath())
		}
		return nil
	}
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(readsAtOnce)
	for _, list := range lists {
		if failed.Err() != nil {
			break
		}
		group.Go(func() error {
			add(found.lists, list)
			manifests, err := icetable.Snapshot{ManifestList: list}.Manifests(v.store)
			for _, m := range manifests {
				if err == nil && add(found.manifests, m.FilePath()) {
					err = check(follow(m))
				}
			}
			return check(err)
		})
	}
	return found, group.Wait()
}
