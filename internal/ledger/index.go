package ledger

import (
	"cmp"
	"context"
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
	return l.index(ctx, "loads."+cmp.Or(feed, "*")+".>")
}

// IndexOf reads the loads of one key, in every feed.
func (l *Ledger) IndexOf(ctx context.Context, bucket, key string) (*Index, error) {
	return l.index(ctx, Object{"*", bucket, key}.key("loads", "*"))
}

func (l *Ledger) index(ctx context.Context, keys string) (*Index, error) {
	index := &Index{Objects: map[Object]Loads{}, ledger: l, subject: l.prefix + keys}
	return index, index.Refresh(ctx)
}

// Refresh reads what has changed.
func (x *Index) Refresh(ctx context.Context) error {
	changes := jet.Range{Stream: x.ledger.stream, Subject: x.subject, After: x.Revision, Window: scanWindow}
	for message, err := range x.ledger.client.Scan(ctx, changes) {
		if err != nil {
			return err
		}
		load, err := decode[Load](message)
		if err != nil {
			return err
		}
		x.Revision = message.Sequence
		if load.Generation > 0 {
			key := strings.TrimPrefix(message.Subject, x.ledger.prefix)
			x.Objects[load.Object] = x.Objects[load.Object].with(load.storedAt(key, message.Sequence))
		}
	}
	return nil
}
