package ops

import (
	"context"
	"hash/maphash"
	"sync"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/ledger"
)

// mostKnown bounds a poll's memory to some 40 MB. Further objects are looked up at every pass.
const mostKnown = 500_000

// knownObjects tells whether the ledger has an object's content. From its second
// pass on, it remembers the answers, so that a poll asks only about what has changed.
type knownObjects struct {
	ledger *ledger.Ledger
	seed   maphash.Seed
	// revision is the ledger's at the start of the pass.
	revision uint64
	passes   int

	mu sync.Mutex
	// before and now map the hash of an object to that of its ETag.
	before, now map[uint64]uint64
}

func newKnownObjects(records *ledger.Ledger) *knownObjects {
	return &knownObjects{ledger: records, seed: maphash.MakeSeed()}
}

// beginPass forgets the objects whose records have changed since the last pass began.
func (k *knownObjects) beginPass(ctx context.Context) error {
	head, err := k.ledger.Head(ctx)
	if err != nil {
		return err
	}
	since := k.revision
	k.passes++
	k.before, k.now, k.revision = k.now, map[uint64]uint64{}, head
	restored := head < since
	if restored || len(k.before) == 0 {
		k.before = nil
		return nil
	}
	for load, err := range k.ledger.Changes(ctx, "", since) {
		if err != nil {
			return err
		}
		delete(k.before, maphash.Comparable(k.seed, load.Object))
	}
	return nil
}

// standing is what the ledger knows of some content.
type standing int

const (
	lacking standing = iota
	// refused content has had its dead letter, and has not been read.
	refused
	known
)

func (k *knownObjects) standingOf(ctx context.Context, object ledger.Object, etag string) (standing, error) {
	name, content := maphash.Comparable(k.seed, object), maphash.String(k.seed, etag)
	if k.before[name] != content {
		last, err := k.ledger.Last(ctx, object)
		if err != nil {
			return lacking, err
		}
		if !last.Knows(etag) {
			return k.ofUnread(ctx, object, last, etag)
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.passes > 1 && len(k.now) < mostKnown {
		k.now[name] = content
	}
	return known, nil
}

func (k *knownObjects) ofUnread(ctx context.Context, object ledger.Object, last ledger.Load, etag string) (standing, error) {
	if last.ETag == etag && last.Report.Reason != wire.Superseded { // it was refused part of the way
		return refused, nil
	}
	was, err := k.ledger.WasRefused(ctx, object, etag, last.Generation)
	if was {
		return refused, err
	}
	return lacking, err
}
