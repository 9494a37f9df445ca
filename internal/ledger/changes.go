package ledger

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/jet"
)

const (
	scanWindow = 500
	// fewChanges is how many records are quicker to ask for than to scan.
	fewChanges = 64
)

// Head returns the ledger's latest revision.
func (l *Ledger) Head(ctx context.Context) (uint64, error) {
	now, err := l.Now(ctx)
	return now.Revision, err
}

// Changes yields the records of a feed's loads, or of every feed's when it is "", that were
// written after a revision, until it has caught up. An error is the last thing that it yields.
//
// A load's record is written again when it gives way, so a load can come twice, and late.
// Once Changes has caught up, every load that had ended by then has come.
func (l *Ledger) Changes(ctx context.Context, feed string, after uint64) iter.Seq2[Load, error] {
	return l.scan(ctx, loadsOf(feed)+">", after)
}

func loadsOf(feed string) string { return "loads." + cmp.Or(feed, "*") + "." }

func (l *Ledger) scan(ctx context.Context, keys string, after uint64) iter.Seq2[Load, error] {
	changes := jet.Range{Stream: l.stream, Subject: l.prefix + keys, After: after, Window: scanWindow}
	if after > 0 {
		changes.Singly = fewChanges
	}
	return func(yield func(Load, error) bool) {
		for message, err := range l.client.Scan(ctx, changes) {
			var load Load
			if err == nil {
				load, err = l.decodeLoad(message)
			}
			if err != nil {
				yield(Load{}, err)
				return
			}
			if load.Generation > 0 && !yield(load, nil) {
				return
			}
		}
	}
}

// At returns the load that a revision recorded, or the zero Load if that record has been written again.
func (l *Ledger) At(ctx context.Context, revision uint64) (Load, error) {
	message, err := l.client.At(ctx, l.stream, revision)
	if err != nil || !strings.HasPrefix(message.Subject, l.prefix+"loads.") {
		return Load{}, err
	}
	return l.decodeLoad(message)
}

func (l *Ledger) decodeLoad(message jet.Message) (Load, error) {
	load, err := decode[Load](message)
	return load.storedAt(strings.TrimPrefix(message.Subject, l.prefix), message.Sequence), err
}

// Revision is that of the record that the load was read from.
func (l Load) Revision() uint64 { return l.revision }

// Corrects reports whether the load has taken the place of earlier ones.
func (l Load) Corrects() bool {
	return l.State == wire.EndOK && !l.Continues && l.Follows.Generation > 0
}

// Followed yields the load that one follows, and then those that that continues, latest first.
func (l *Ledger) Followed(ctx context.Context, load Load) iter.Seq2[Load, error] {
	return l.followed(ctx, load, nil)
}

// followed asks only for the loads that are not at hand.
func (l *Ledger) followed(ctx context.Context, load Load, atHand Loads) iter.Seq2[Load, error] {
	return func(yield func(Load, error) bool) {
		for generation := load.Follows.Generation; generation > 0; {
			var earlier Load
			var err error
			if i, known := atHand.find(generation); known {
				earlier = atHand[i]
			} else if earlier, err = l.Earlier(ctx, load.Object, generation); err == nil && earlier.Generation == 0 {
				return // removed by hand
			}
			if !yield(earlier, err) || err != nil || !earlier.Continues {
				return
			}
			generation = earlier.Follows.Generation
		}
	}
}

// Backward yields a load, and then every earlier generation of its object.
func (l *Ledger) Backward(ctx context.Context, last Load) iter.Seq2[Load, error] {
	return func(yield func(Load, error) bool) {
		var err error
		for load := last; load.Generation > 0 || err != nil; {
			if !yield(load, err) || err != nil || load.Generation == 1 {
				return
			}
			load, err = l.Earlier(ctx, last.Object, load.Generation-1)
		}
	}
}

// Standing returns a feed's current and running loads, unless it has more than
// most records. It asks for each, because a worker may not create consumers on the ledger.
func (l *Ledger) Standing(ctx context.Context, feed string, most int) (standing []Load, whole bool, err error) {
	objects := map[Object]Loads{}
	for load, err := range l.withoutConsumers().Changes(ctx, feed, 0) {
		if most--; err != nil || most < 0 {
			return nil, false, err
		}
		objects[load.Object] = append(objects[load.Object], load)
	}
	for _, records := range objects {
		loads := inOrder(records)
		standing = append(standing, loads.Current()...)
		if last := loads.Last(); last.State == Running {
			standing = append(standing, last)
		}
	}
	slices.SortFunc(standing, func(a, b Load) int { return cmp.Compare(a.revision, b.revision) })
	return standing, true, nil
}
