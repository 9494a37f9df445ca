package feed_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"arrowfeed/feed"
	"arrowfeed/feed/wire"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/testbed"
	"arrowfeed/internal/testbed/past"
)

// apply brings a set of load ids up to date, as a subscriber would its table.
func apply(p past.Past, query feed.Query, held map[string]bool) {
	t, ctx := p.T, p.T.Context()
	reader, err := feed.NewReader(ctx, p.Client.JS.Conn(), p.Config.Output.Stream)
	testbed.Must(t, err)
	selection, err := reader.Select(ctx, query)
	testbed.Must(t, err)
	for more := true; more; {
		for _, load := range selection.Loads {
			for _, old := range load.Replaces {
				testbed.Equal(t, "a replaced load is held", held[old.ID], true)
				delete(held, old.ID)
			}
			testbed.Equal(t, "a new load is held already", held[load.ID], false)
			held[load.ID] = true
		}
		more, err = selection.More(ctx)
		testbed.Must(t, err)
	}
	testbed.Must(t, selection.Commit(ctx))
}

func TestACursorReadInPagesAddsUpToAWholeRead(t *testing.T) {
	p := past.New(t)
	dice := rand.New(rand.NewPCG(5, 6))
	kinds := []string{wire.EndOK, past.Grown, past.Grown, past.Kept, wire.EndFailed, ledger.Running}
	held := map[string]bool{}
	for round := range 40 {
		for range dice.IntN(90) {
			object := ledger.Object{Feed: "plain", Bucket: past.Bucket, Key: fmt.Sprint(dice.IntN(30))}
			p.Load(object, kinds[dice.IntN(len(kinds))], "", wire.Report{})
		}
		apply(p, feed.Query{Feed: "plain", Cursor: "c", PageSize: 3}, held)
		whole := map[string]bool{}
		apply(p, feed.Query{Feed: "plain"}, whole)
		if !maps.Equal(held, whole) {
			t.Fatalf("round %d: the cursor has %d loads, and a whole read %d", round, len(held), len(whole))
		}
	}
}

func TestACursorCannotPassPagesThatWereNotRead(t *testing.T) {
	p := past.New(t)
	for _, key := range []string{"a", "b"} {
		p.Load(ledger.Object{Feed: "plain", Bucket: past.Bucket, Key: key}, wire.EndOK, "", wire.Report{})
	}
	reader, err := feed.NewReader(t.Context(), p.Client.JS.Conn(), p.Config.Output.Stream)
	testbed.Must(t, err)
	selection, err := reader.Select(t.Context(), feed.Query{Cursor: "c", PageSize: 1})
	testbed.Must(t, err)
	expectError(t, selection.Commit(t.Context()), feed.ErrPagesLeft)
}

func TestACursorReadCostsNoMoreAfterTenTimesTheHistory(t *testing.T) {
	p := past.New(t)
	query, held := feed.Query{Feed: "plain", Cursor: "c"}, map[string]bool{}
	log := ledger.Object{Feed: "plain", Bucket: past.Bucket, Key: "log"}
	costAfter := func(loads int) uint64 {
		for range loads {
			p.Load(log, past.Grown, "", wire.Report{})
		}
		apply(p, query, held)
		p.Load(log, past.Grown, "", wire.Report{})
		return p.Received(func() { apply(p, query, held) })
	}
	if short, long := costAfter(50), costAfter(450); long > short*3/2 {
		t.Errorf("it received %d bytes, and then %d", short, long)
	}
}
