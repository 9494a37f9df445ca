package ledger

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"arrowfeed/feed/wire"
)

const summaryKey = "index.loads"

// Totals sums up the ended loads of a feed.
type Totals struct {
	OK         int `json:"ok"`
	Failed     int `json:"failed"`
	Superseded int `json:"superseded"`
	// Rows and Rescued leave out loads that have been replaced.
	Rows    int64 `json:"rows"`
	Rescued int64 `json:"rescued"`
	// Warned counts the files that have a warning in a load that has not been replaced. Each kept version is a file.
	Warned   int       `json:"warned"`
	LastLoad time.Time `json:"last_load,omitzero"`
}

// Summary sums up the ledger's loads as they were at one revision.
type Summary struct {
	Revision uint64            `json:"revision"`
	Feeds    map[string]Totals `json:"feeds"`
	// Running has the keys of the records of running loads.
	Running []string `json:"running"`
}

// RunningByFeed counts the running loads.
func (s Summary) RunningByFeed() map[string]int {
	counts := map[string]int{}
	for _, key := range s.Running {
		feed, _, _ := strings.Cut(strings.TrimPrefix(key, "loads."), ".")
		counts[feed]++
	}
	return counts
}

// Summary brings the stored summary up to date, at the cost of what has changed since.
// If that was much, it stores the result for the next caller, and indexes the new keys.
func (l *Ledger) Summary(ctx context.Context) (Summary, error) {
	stored, revision, err := get[Summary](ctx, l, summaryKey)
	if err != nil {
		return stored, err
	}
	head, err := l.Head(ctx)
	if err != nil {
		return stored, err
	}
	f := newFold(l, stored)
	f.indexes = head > stored.Revision+fewChanges && l.mayIndex()
	for load, err := range l.Changes(ctx, "", stored.Revision) {
		if err == nil {
			err = f.take(ctx, load)
		}
		if err != nil {
			return stored, err
		}
		head = max(head, load.revision)
	}
	summary := Summary{Revision: head, Feeds: f.feeds, Running: slices.Sorted(maps.Keys(f.running))}
	if !f.indexes {
		return summary, nil
	}
	if err := f.indexKeys(ctx); err != nil {
		return summary, err
	}
	return summary, offer(ctx, l, summaryKey, summary, revision)
}

// fold adds changes to a summary.
type fold struct {
	ledger  *Ledger
	after   uint64
	feeds   map[string]Totals
	running map[string]bool
	// counted has a bit for the EndRevision of each load that has been added, since a load can come twice.
	counted map[uint64]uint64
	indexes bool
	newKeys []string
}

func newFold(l *Ledger, from Summary) *fold {
	f := &fold{ledger: l, after: from.Revision, feeds: map[string]Totals{}, running: map[string]bool{}, counted: map[uint64]uint64{}}
	maps.Copy(f.feeds, from.Feeds)
	for _, key := range from.Running {
		f.running[key] = true
	}
	return f
}

func (f *fold) take(ctx context.Context, load Load) error {
	if load.State == Running {
		f.running[load.key] = true
		return nil
	}
	delete(f.running, load.key)
	if load.EndRevision <= f.after || !f.isFirstSight(load) {
		return nil
	}
	totals := f.feeds[load.Feed]
	if err := f.add(ctx, &totals, load); err != nil {
		return err
	}
	f.feeds[load.Feed] = totals
	if !f.indexes || load.Generation > 1 {
		return nil
	}
	f.newKeys = append(f.newKeys, load.indexKey())
	if len(f.newKeys) < scanWindow {
		return nil
	}
	return f.indexKeys(ctx)
}

func (f *fold) isFirstSight(load Load) bool {
	word, bit := load.EndRevision/64, uint64(1)<<(load.EndRevision%64)
	first := f.counted[word]&bit == 0
	f.counted[word] |= bit
	return first
}

func (f *fold) indexKeys(ctx context.Context) error {
	keys := f.newKeys
	f.newKeys = nil
	return f.ledger.mark(ctx, keys)
}

func (f *fold) add(ctx context.Context, t *Totals, load Load) error {
	switch {
	case load.State == wire.EndOK:
		t.OK++
	case load.Report.Reason == wire.Superseded:
		t.Superseded++
		return nil
	default:
		t.Failed++
		return nil
	}
	if load.Finished.After(t.LastLoad) {
		t.LastLoad = load.Finished
	}
	t.Rows += load.Report.Rows
	t.Rescued += load.Report.Rescued
	warned := load.Report.Warnings() > 0
	if warned {
		t.Warned++
	}
	if load.Continues && !warned {
		return nil
	}
	return f.discount(ctx, t, load)
}

// discount takes out the rows that a load has replaced, and its file's earlier count as warned.
func (f *fold) discount(ctx context.Context, t *Totals, load Load) error {
	warned := false
	for earlier, err := range f.ledger.Followed(ctx, load) {
		if err != nil {
			return err
		}
		warned = warned || earlier.Report.Warnings() > 0
		if !load.Continues {
			t.Rows -= earlier.Report.Rows
			t.Rescued -= earlier.Report.Rescued
		} else if warned {
			break
		}
	}
	if warned {
		t.Warned--
	}
	return nil
}
