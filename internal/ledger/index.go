package ledger

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"arrowfeed/internal/jet"
)

const scanWindow = 500

// Index is a copy of the ledger's loads as they were at one revision.
type Index struct {
	Objects  map[Object]Loads
	Revision uint64

	ledger  *Ledger
	subject string
}

// Index reads the loads of a feed, or of every feed when it is "".
func (l *Ledger) Index(ctx context.Context, feed string) (*Index, error) {
	return l.index(ctx, loadsOf(cmp.Or(feed, "*")))
}

func loadsOf(feed string) string { return "loads." + feed + ".>" }

// IndexOf reads the loads of one key, in every feed.
func (l *Ledger) IndexOf(ctx context.Context, bucket, key string) (*Index, error) {
	return l.index(ctx, Object{"*", bucket, key}.key("loads", "*"))
}

func (l *Ledger) index(ctx context.Context, keys string) (*Index, error) {
	index := l.emptyIndex(keys)
	return index, index.Refresh(ctx)
}

func (l *Ledger) emptyIndex(keys string) *Index {
	return &Index{Objects: map[Object]Loads{}, ledger: l, subject: l.prefix + keys}
}

// Refresh reads what has changed.
func (x *Index) Refresh(ctx context.Context) error {
	changes := jet.Range{Stream: x.ledger.stream, Subject: x.subject, After: x.Revision, Window: scanWindow}
	for message, err := range x.ledger.client.Scan(ctx, changes) {
		if err != nil {
			return err
		}
		if err := x.add(message); err != nil {
			return err
		}
	}
	return nil
}

func (x *Index) add(message jet.Message) error {
	load, err := decode[Load](message)
	if err != nil {
		return err
	}
	x.Revision = message.Sequence
	if load.Generation > 0 {
		key := strings.TrimPrefix(message.Subject, x.ledger.prefix)
		x.Objects[load.Object] = x.Objects[load.Object].with(load.storedAt(key, message.Sequence))
	}
	return nil
}

// Standing returns a feed's current and running loads, unless it has more than
// most records. It asks for each, because a worker may not create consumers on the ledger.
func (l *Ledger) Standing(ctx context.Context, feed string, most int) (loads []Load, whole bool, err error) {
	x := l.emptyIndex(loadsOf(feed))
	for range most + 1 {
		message, err := l.client.Next(ctx, l.stream, x.subject, x.Revision)
		if err != nil {
			return nil, false, err
		}
		if message.Sequence == 0 {
			return x.standing(), true, nil
		}
		if err := x.add(message); err != nil {
			return nil, false, err
		}
	}
	return nil, false, nil
}

func (x *Index) standing() (standing []Load) {
	for _, loads := range x.Objects {
		standing = append(standing, loads.Current()...)
		if last := loads.Last(); last.State == Running {
			standing = append(standing, last)
		}
	}
	slices.SortFunc(standing, func(a, b Load) int { return cmp.Compare(a.revision, b.revision) })
	return standing
}
