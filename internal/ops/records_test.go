package ops

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/config"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
	"arrowfeed/internal/object"
)

const bucket = "b"

// history makes records from happenings such as "ok plain/a", "letter kept/a@2" or "malformed", one a second.
// A key's folder is its feed, and what follows the @ is both a version and an ETag.
func history(happenings ...string) records {
	r := records{loads: map[ledger.Object]ledger.Loads{}}
	r.cfg.S3.Buckets = []string{bucket}
	r.cfg.Events.Ignore = []string{"**/*.tmp"}
	r.cfg.Feeds = []config.Feed{{Name: "plain", Match: "plain/*"}, {Name: "kept", Match: "kept/*", OnOverwrite: "keep"}}
	for i, happening := range happenings {
		kind, name, _ := strings.Cut(happening, " ")
		key, version, _ := strings.Cut(name, "@")
		feed, _, _ := strings.Cut(key, "/")
		letter := deadletter.Letter{ID: fmt.Sprint(i), Sequence: uint64(i), Time: second(i), Feed: deadletter.Unrouted}
		switch kind {
		case "malformed":
			r.letters = append(r.letters, letter)
		case "letter":
			letter.Feed = feed
			letter.Source = wire.Source(bucket, key)
			letter.Object = event.Object{Bucket: bucket, Key: key, ETag: version, Version: version}
			r.letters = append(r.letters, letter)
		default:
			about := ledger.Object{Feed: feed, Bucket: bucket, Key: key}
			last := r.loads[about].Last()
			load := ledger.Load{Generation: last.Generation + 1, Follows: last.LastOK(), State: kind}
			load.Content = ledger.Content{ETag: version, Version: version}
			load.Ending = ledger.Ending{Finished: second(i), Report: wire.Report{Rows: 10}}
			if kind == wire.Superseded {
				load.State = wire.EndFailed
				load.Ending = ledger.Ending{Unread: true, Report: wire.Report{Reason: kind}}
			}
			r.loads[about] = append(r.loads[about], load)
		}
	}
	return r
}

func second(n int) time.Time { return time.Unix(int64(n), 0) }

func positions(letters []deadletter.Letter) (found []int) {
	for _, letter := range letters {
		found = append(found, int(letter.Sequence))
	}
	return found
}

func TestWhichLettersAreOpen(t *testing.T) {
	tests := []struct {
		name            string
		stored          records
		filter          Filter
		open, dismissed []int // positions in the history
	}{
		{"a later load puts a letter right", history("letter plain/a@1", "ok plain/a@2"), Filter{}, nil, nil},
		{"an earlier load does not", history("ok plain/a", "letter plain/a"), Filter{}, []int{1}, []int{1}},
		{"a failed load does not", history("letter plain/a", "failed plain/a"), Filter{}, []int{0}, []int{0}},
		{"an object's latest letter hides the others", history("letter plain/a@1", "letter plain/a@2"), Filter{}, []int{1}, []int{1, 0}},
		{"what was put right is not dismissed", history("letter plain/a", "ok plain/a", "letter plain/a"), Filter{}, []int{2}, []int{2}},
		{"kept versions are put right one by one", history("letter kept/a@1", "letter kept/a@2", "ok kept/a@2"), Filter{}, []int{0}, []int{0}},
		{"each malformed event stands alone", history("malformed", "malformed"), Filter{}, []int{0, 1}, []int{0, 1}},
		{"ignoring a key closes its letter", history("letter plain/a.tmp"), Filter{}, nil, nil},
		{"a filter selects", history("letter plain/a", "letter kept/a"), Filter{feed: "kept"}, []int{1}, []int{1}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := positions(tt.stored.toDismiss(tt.filter)); !slices.Equal(got, tt.dismissed) {
				t.Errorf("dismissed: got %v, want %v", got, tt.dismissed)
			}
			if got := positions(tt.stored.unresolved(tt.filter)); !slices.Equal(got, tt.open) {
				t.Errorf("open: got %v, want %v", got, tt.open)
			}
		})
	}
}

func TestFilterPatterns(t *testing.T) {
	const key = "in/a [1].csv"
	for pattern, want := range map[string]bool{
		"": true, "in/*": true, "**/*.csv": true, "s3://b/in/*": true, key: true, wire.Source(bucket, key): true,
		"*.csv": false, "s3://other/**": false,
	} {
		if got := (Filter{pattern: pattern}).selects("plain", bucket, key); got != want {
			t.Errorf("%q: got %t", pattern, got)
		}
	}
}

func TestWhatIsReplayed(t *testing.T) {
	stored := history("ok plain/a@1", "ok plain/a@2", "ok kept/a@1", "ok kept/a@2", "letter plain/b@1", "malformed")
	tests := []struct {
		name     string
		request  ReplayRequest
		want     []string
		nameless int
	}{
		{"each key, and each kept version", ReplayRequest{}, []string{"kept/a@1", "kept/a@2", "plain/a@", "plain/b@ failed"}, 1},
		{"only failures", ReplayRequest{OnlyFailed: true}, []string{"plain/b@ failed"}, 1},
		{"one feed", ReplayRequest{Filter: Filter{feed: "kept"}}, []string{"kept/a@1", "kept/a@2"}, 0},
	}
	for _, tt := range tests {
		targets, nameless := stored.toReplay(tt.request)
		var got []string
		for _, target := range targets {
			name := target.Key + "@" + target.Version
			if target.failed {
				name += " failed"
			}
			got = append(got, name)
		}
		if !slices.Equal(got, tt.want) || len(nameless) != tt.nameless {
			t.Errorf("%s: got %q and %v", tt.name, got, nameless)
		}
	}
}

func TestWhenAReplayIsSkipped(t *testing.T) {
	today := basis{settings: "today", resetAt: 3}
	replay := func(state, settings string, schemaVersion int) ledger.Load {
		return ledger.Load{Replayed: true, State: state, Settings: settings, Plan: ledger.Plan{SchemaVersion: schemaVersion}}
	}
	tests := []struct {
		name           string
		last           ledger.Load
		force, skipped bool
	}{
		{"never replayed", ledger.Load{State: wire.EndOK, Settings: "today", Plan: ledger.Plan{SchemaVersion: 4}}, false, false},
		{"replayed with these settings", replay(wire.EndOK, "today", 4), false, true},
		{"the same, forced", replay(wire.EndOK, "today", 4), true, false},
		{"replayed with other settings", replay(wire.EndOK, "yesterday", 4), false, false},
		{"replayed before a reset", replay(wire.EndOK, "today", 2), false, false},
		{"the replay failed", replay(wire.EndFailed, "today", 4), false, false},
		{"being replayed, though forced", replay(ledger.Running, "today", 4), true, true},
	}
	for _, tt := range tests {
		if reason := today.reasonToSkip(tt.last, tt.force); (reason != "") != tt.skipped {
			t.Errorf("%s: got %q", tt.name, reason)
		}
	}
}

func TestWhatIsBackfilled(t *testing.T) {
	stored := history("ok plain/same@1", "ok plain/changed@0", "failed plain/bad@1", wire.Superseded+" plain/unread@1")
	tests := []struct {
		key     string
		lacking bool
		tally   Tally
	}{
		{"plain/new", true, Tally{Listed: 1}},
		{"plain/changed", true, Tally{Listed: 1}},
		{"plain/unread", true, Tally{Listed: 1}},
		{"plain/same", false, Tally{Listed: 1, Known: 1}},
		{"plain/bad", false, Tally{Listed: 1, Known: 1}},
		{"stray/a.tmp", false, Tally{Listed: 1, Ignored: 1}},
		{"stray/a", false, Tally{Listed: 1, Unrouted: 1}},
	}
	for _, tt := range tests {
		var tally Tally
		lacking := stored.toBackfill([]object.Info{{Ref: object.Ref{Bucket: bucket, Key: tt.key, ETag: "1"}}}, &tally)
		if (lacking != nil) != tt.lacking || tally != tt.tally {
			t.Errorf("%s: got %v and %+v", tt.key, lacking, tally)
		}
	}
}

func TestStatusCountsLoadsButOnlyCurrentRows(t *testing.T) {
	feeds := history("ok plain/a", wire.Superseded+" plain/a", "ok plain/a", "letter plain/b", "failed plain/b", "running plain/c", "malformed").byFeed()
	for _, want := range []FeedStatus{
		{Feed: "plain", OK: 2, Superseded: 1, Failed: 1, Running: 1, Rows: 10, DeadLetters: 1, LastLoad: second(2)},
		{Feed: "kept"},
		{Feed: deadletter.Unrouted, DeadLetters: 1},
	} {
		if got := feeds[want.Feed]; got == nil || *got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
