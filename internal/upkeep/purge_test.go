package upkeep

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/testbed"
	"arrowfeed/internal/testbed/past"
)

func purgeAfter(p past.Past, keep time.Duration) {
	p.Config.Output.KeepReplaced = keep
	testbed.Must(p.T, newPurger(p.Client, p.Config.Output, slog.New(slog.DiscardHandler)).purge(p.T.Context()))
}

func purged(p past.Past, key string) (generations []int) {
	byFeed, err := p.Ledger.Of(p.T.Context(), past.Bucket, key)
	testbed.Must(p.T, err)
	for _, load := range byFeed[0] {
		if load.Purged {
			generations = append(generations, load.Generation)
		}
	}
	return generations
}

func TestWhichLoadsArePurged(t *testing.T) {
	stories := map[string][]int{
		"ok ok": {1}, "ok grown grown": nil, "ok grown grown ok": {1, 2, 3}, "ok failed": {2}, "ok running": nil,
		"ok failed ok": {1, 2}, "kept kept": nil, "kept kept ok": {2}, "ok ok grown": {1},
	}
	p := past.New(t)
	for story := range stories {
		for kind := range strings.FieldsSeq(story) {
			p.Load(ledger.Object{Feed: "plain", Bucket: past.Bucket, Key: story}, kind, "", wire.Report{})
		}
	}
	purgeAfter(p, time.Hour)
	for story := range stories {
		testbed.Equal(t, story+", too early", purged(p, story), nil)
	}
	purgeAfter(p, -time.Second)
	for story, want := range stories {
		testbed.Equal(t, story, purged(p, story), want)
	}
}

func TestANewWorkerDoesNotReadWhatHasBeenPurged(t *testing.T) {
	p := past.New(t)
	costAfter := func(loads int) uint64 {
		for range loads {
			p.Load(ledger.Object{Feed: "plain", Bucket: past.Bucket, Key: "a"}, wire.EndOK, "", wire.Report{})
		}
		purgeAfter(p, -time.Second)
		purgeAfter(p, -time.Second)
		return p.Received(func() { purgeAfter(p, -time.Second) })
	}
	if short, long := costAfter(20), costAfter(180); long > short*3/2 {
		t.Errorf("it received %d bytes, and then %d", short, long)
	}
}
