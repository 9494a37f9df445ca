package ledger

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"arrowfeed/feed/wire"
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

// Loads holds an object's loads in order of generation.
type Loads []Load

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
		if x.Revision = message.Sequence; load.Generation > 0 {
			x.add(load.storedAt(strings.TrimPrefix(message.Subject, x.ledger.prefix), message.Sequence))
		}
	}
	return nil
}

func (x *Index) add(load Load) {
	loads := x.Objects[load.Object]
	if i, known := loads.find(load.Generation); known {
		loads[i] = load
	} else {
		x.Objects[load.Object] = slices.Insert(loads, i, load)
	}
}

func (loads Loads) find(generation int) (int, bool) {
	return slices.BinarySearchFunc(loads, generation, func(l Load, generation int) int { return cmp.Compare(l.Generation, generation) })
}

// Last is the latest load, or the zero Load.
func (loads Loads) Last() Load {
	if len(loads) == 0 {
		return Load{}
	}
	return loads[len(loads)-1]
}

// Replacements maps the generation of each replaced load to the load that
// replaced it. A correction replaces its predecessor and all that it continued.
func (loads Loads) Replacements() map[int]*Load {
	replaced := map[int]*Load{}
	for i, load := range loads {
		if load.State != wire.EndOK || load.Continues {
			continue
		}
		for at, known := loads.find(load.Follows.Generation); known; at, known = loads.find(loads[at].Follows.Generation) {
			if replaced[loads[at].Generation] = &loads[i]; !loads[at].Continues {
				break
			}
		}
	}
	return replaced
}

// Current returns the loads whose rows stand: those that ended ok and have not been replaced.
func (loads Loads) Current() Loads {
	replaced := loads.Replacements()
	return slices.DeleteFunc(slices.Clone(loads), func(l Load) bool { return l.State != wire.EndOK || replaced[l.Generation] != nil })
}
