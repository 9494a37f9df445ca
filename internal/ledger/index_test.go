package ledger_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/testbed"
	"arrowfeed/internal/testbed/past"
)

// recount sums up the whole ledger, with no help from the index.
func recount(t *testing.T, records *ledger.Ledger) (totals map[string]ledger.Totals, running map[string]int) {
	totals, running = map[string]ledger.Totals{}, map[string]int{}
	for loads, err := range records.Walk(t.Context(), "") {
		testbed.Must(t, err)
		feed := loads.Last().Feed
		sum := totals[feed]
		for _, load := range loads {
			switch {
			case load.State == ledger.Running:
				running[feed]++
			case load.State == wire.EndOK:
				sum.OK++
			case load.Report.Reason == wire.Superseded:
				sum.Superseded++
			default:
				sum.Failed++
			}
			if load.State == wire.EndOK && load.Finished.After(sum.LastLoad) {
				sum.LastLoad = load.Finished
			}
		}
		fileOf, warned := map[int]int{}, map[int]bool{}
		for _, load := range loads.Current() {
			sum.Rows += load.Report.Rows
			sum.Rescued += load.Report.Rescued
			fileOf[load.Generation] = load.Generation
			if load.Continues {
				fileOf[load.Generation] = fileOf[load.Follows.Generation]
			}
			if load.Report.Warnings() > 0 {
				warned[fileOf[load.Generation]] = true
			}
		}
		sum.Warned += len(warned)
		if sum != (ledger.Totals{}) {
			totals[feed] = sum
		}
	}
	return totals, running
}

func TestSummaryEqualsARecountWheneverItIsTaken(t *testing.T) {
	p := past.New(t)
	dice := rand.New(rand.NewPCG(1, 2))
	kinds := []string{wire.EndOK, past.Grown, past.Grown, past.Kept, wire.EndFailed, wire.Superseded, ledger.Running}
	for round := range 40 {
		for range dice.IntN(60) {
			report := wire.Report{Rows: dice.Int64N(100), Rescued: dice.Int64N(3)}
			if dice.IntN(4) == 0 {
				report.Notices, report.NoticeLevels = []string{"odd"}, []wire.Level{wire.Warning}
			}
			object := ledger.Object{Feed: []string{"plain", "kept"}[dice.IntN(2)], Bucket: past.Bucket, Key: fmt.Sprint(dice.IntN(5 + round))}
			load := p.Load(object, kinds[dice.IntN(len(kinds))], "", report)
			if dice.IntN(8) == 0 { // as a purge does
				_, err := p.Ledger.Update(t.Context(), load)
				testbed.Must(t, err)
			}
		}
		summary, err := p.Ledger.Summary(t.Context())
		testbed.Must(t, err)
		totals, running := recount(t, p.Ledger)
		if !reflect.DeepEqual(summary.Feeds, totals) || !maps.Equal(summary.RunningByFeed(), running) {
			t.Fatalf("round %d: got %+v and %v, want %+v and %v", round, summary.Feeds, summary.RunningByFeed(), totals, running)
		}
	}
}

func TestSummaryCountsALoadOnceWhoseSuccessorLostItsClaim(t *testing.T) {
	p := past.New(t)
	object := ledger.Object{Feed: "plain", Bucket: past.Bucket, Key: "a"}
	stale := p.Load(object, wire.EndOK, "", wire.Report{Rows: 5})
	_, err := p.Ledger.Update(t.Context(), stale)
	testbed.Must(t, err)
	if _, err := p.Ledger.Start(t.Context(), stale, ledger.Load{Object: object}); err == nil {
		t.Fatal("the claim succeeded")
	}
	summary, err := p.Ledger.Summary(t.Context())
	testbed.Must(t, err)
	testbed.Equal(t, "rows", summary.Feeds["plain"].Rows, 5)
}

func TestUnderFindsEveryKeyWithAPrefix(t *testing.T) {
	p := past.New(t)
	dice := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"a", "ab", "/", "site", "é", ".", "*", " ", strings.Repeat("long/", 12)}
	word := func(length int) (text string) {
		for range length {
			text += pieces[dice.IntN(len(pieces))]
		}
		return text
	}
	keys := map[string]bool{}
	for range 12 {
		for range dice.IntN(70) {
			key := word(1 + dice.IntN(6))
			keys[key] = true
			p.Load(ledger.Object{Feed: "plain", Bucket: past.Bucket, Key: key}, []string{wire.EndOK, ledger.Running}[dice.IntN(2)], "", wire.Report{})
		}
		for range 10 {
			prefix := word(dice.IntN(4))
			found := map[string]bool{}
			for load, err := range p.Ledger.Under(t.Context(), "", prefix) {
				testbed.Must(t, err)
				found[load.Key] = true
			}
			want := slices.DeleteFunc(slices.Sorted(maps.Keys(keys)), func(key string) bool { return !strings.HasPrefix(key, prefix) })
			if got := slices.Sorted(maps.Keys(found)); !slices.Equal(got, want) {
				t.Fatalf("%q: got %q, want %q", prefix, got, want)
			}
		}
	}
}
