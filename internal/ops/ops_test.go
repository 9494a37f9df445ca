package ops

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/base/seq"
	"arrowfeed/internal/config"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
	"arrowfeed/internal/object"
	"arrowfeed/internal/testbed"
	"arrowfeed/internal/testbed/past"
)

const bucket = past.Bucket

// site is a deployment with a real ledger and real dead letters.
type site struct {
	Deployment
	past.Past
	happened int
}

func history(t *testing.T, happenings ...string) *site {
	p := past.New(t)
	s := &site{Deployment: New(p.Config, p.Client), Past: p}
	s.then(happenings...)
	return s
}

// then records happenings such as "ok plain/a", "letter kept/a@2" or "malformed". A key's folder is its
// feed, and what follows the @ is both a version and an ETag. A letter's ID is its place in the history.
func (s *site) then(happenings ...string) {
	for _, happening := range happenings {
		kind, name, _ := strings.Cut(happening, " ")
		key, version, _ := strings.Cut(name, "@")
		feed, _, _ := strings.Cut(key, "/")
		letter := deadletter.Letter{ID: strconv.Itoa(s.happened), Feed: deadletter.Unrouted}
		s.happened++
		switch kind {
		case "letter":
			letter.Feed = feed
			letter.Source = wire.Source(bucket, key)
			letter.Object = event.Object{Bucket: bucket, Key: key, ETag: version, Version: version}
			fallthrough
		case "malformed":
			testbed.Must(s.T, s.dead.Send(s.T.Context(), letter, nil))
		default:
			s.Load(ledger.Object{Feed: feed, Bucket: bucket, Key: key}, kind, version, wire.Report{Rows: 10})
		}
	}
}

func positions(letters []deadletter.Letter) (found []int) {
	for _, letter := range letters {
		position, _ := strconv.Atoi(letter.ID) // history wrote it
		found = append(found, position)
	}
	return found
}

func TestWhichLettersAreOpen(t *testing.T) {
	tests := []struct {
		name            string
		history         []string
		filter          Filter
		open, dismissed []int // positions in the history
	}{
		{"a later load puts a letter right", []string{"letter plain/a@1", "ok plain/a@2"}, Filter{}, nil, nil},
		{"an earlier load does not", []string{"ok plain/a", "letter plain/a"}, Filter{}, []int{1}, []int{1}},
		{"a failed load does not", []string{"letter plain/a", "failed plain/a"}, Filter{}, []int{0}, []int{0}},
		{"an object's latest letter hides the others", []string{"letter plain/a@1", "letter plain/a@2"}, Filter{}, []int{1}, []int{0, 1}},
		{"what was put right is not dismissed", []string{"letter plain/a", "ok plain/a", "letter plain/a"}, Filter{}, []int{2}, []int{2}},
		{"kept versions are put right one by one", []string{"letter kept/a@1", "letter kept/a@2", "ok kept/a@2"}, Filter{}, []int{0}, []int{0}},
		{"each malformed event stands alone", []string{"malformed", "malformed"}, Filter{}, []int{0, 1}, []int{0, 1}},
		{"ignoring a key closes its letter", []string{"letter plain/a.tmp"}, Filter{}, nil, nil},
		{"a filter selects", []string{"letter plain/a", "letter kept/a"}, Filter{feed: "kept"}, []int{1}, []int{1}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := history(t)
			for _, happening := range tt.history { // the index is written at every step
				s.then(happening)
				testbed.Must(t, s.IndexLetters(t.Context()))
			}
			for _, s := range []*site{s, history(t, tt.history...)} {
				open, err := s.Failed(t.Context(), tt.filter)
				testbed.Must(t, err)
				testbed.Equal(t, "open", positions(open), tt.open)
				dismissed, err := s.Dismiss(t.Context(), tt.filter, false)
				testbed.Must(t, err)
				testbed.Equal(t, "dismissed", positions(dismissed), tt.dismissed)
				open, err = s.Failed(t.Context(), tt.filter)
				testbed.Must(t, err)
				testbed.Equal(t, "open afterwards", len(open), 0)
			}
		})
	}
}

func TestLettersOfANewStreamAreNotTakenForKnown(t *testing.T) {
	s := history(t, "letter plain/a", "ok plain/a")
	testbed.Must(t, s.IndexLetters(t.Context()))
	testbed.Must(t, s.client.JS.DeleteStream(t.Context(), s.dead.Stream))
	_, err := topology.Ensure(t.Context(), s.client, s.cfg)
	testbed.Must(t, err)
	s.then("letter plain/b")
	open, err := s.Failed(t.Context(), Filter{})
	testbed.Must(t, err)
	testbed.Equal(t, "open", positions(open), []int{2})
	story, err := s.Object(t.Context(), bucket, "plain/a")
	testbed.Must(t, err)
	testbed.Equal(t, "letters about the first key", len(story.DeadLetters), 0)
}

func TestFilterPatterns(t *testing.T) {
	const key = "in/a [1].csv"
	for pattern, want := range map[string]bool{
		"": true, "in/*": true, "**/*.csv": true, "s3://b/in/*": true, key: true, wire.Source(bucket, key): true,
		"s3://**/*.csv": true, "s3://{b/in,c}/*": true, `i\n/*`: true, "*.csv": false, "s3://other/**": false,
	} {
		filter := Filter{pattern: pattern}
		if got := filter.selects("plain", bucket, key) && strings.HasPrefix(key, filter.prefix()); got != want {
			t.Errorf("%q: got %t", pattern, got)
		}
	}
}

func TestWhatIsReplayed(t *testing.T) {
	s := history(t, "ok plain/a@1", "ok plain/a@2", "kept kept/a@1", "kept kept/a@2", "letter plain/b@1", "malformed")
	tests := []struct {
		name     string
		request  ReplayRequest
		want     []string
		nameless int
	}{
		{"each key, and each kept version", ReplayRequest{}, []string{"kept/a@1", "kept/a@2", "plain/a@", "plain/b@"}, 1},
		{"only failures", ReplayRequest{OnlyFailed: true}, []string{"plain/b@"}, 1},
		{"one feed", ReplayRequest{Filter: Filter{feed: "kept"}}, []string{"kept/a@1", "kept/a@2"}, 0},
	}
	for _, tt := range tests {
		tt.request.DryRun = true
		tt.request.Fingerprint = func(config.Feed) string { return "" }
		var got []string
		nameless := 0
		for result, err := range s.Replay(t.Context(), tt.request) {
			testbed.Must(t, err)
			if result.Queued {
				got = append(got, strings.TrimPrefix(result.Source, "s3://b/")+"@"+result.Version)
			} else {
				nameless++
			}
		}
		if !slices.Equal(got, tt.want) || nameless != tt.nameless {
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
	s := history(t, "ok plain/same@1", "ok plain/changed@0", "failed plain/bad@1", wire.Superseded+" plain/unread@1")
	tests := []struct {
		key   string
		tally Tally
	}{
		{"plain/new", Tally{Listed: 1, Queued: 1}},
		{"plain/changed", Tally{Listed: 1, Queued: 1}},
		{"plain/unread", Tally{Listed: 1, Queued: 1}},
		{"plain/same", Tally{Listed: 1, Known: 1}},
		{"plain/bad", Tally{Listed: 1, Known: 1}},
		{"stray/a.tmp", Tally{Listed: 1, Ignored: 1}},
		{"stray/a", Tally{Listed: 1, Unrouted: 1}},
	}
	for _, tt := range tests {
		var tally Tally
		backfill := &Backfill{Deployment: s.Deployment, DryRun: true, known: newKnownObjects(s.ledger)}
		testbed.Must(t, backfill.takePage(t.Context(), []object.Listed{{Bucket: bucket, Key: tt.key, ETag: "1"}}, &tally))
		testbed.Equal(t, tt.key, tally, tt.tally)
	}
}

func TestStatusCountsLoadsButOnlyCurrentRows(t *testing.T) {
	feeds, err := history(t, "ok plain/a", wire.Superseded+" plain/a", "ok plain/a", "letter plain/b", "failed plain/b", "running plain/c", "malformed").byFeed(t.Context())
	testbed.Must(t, err)
	for _, want := range []FeedStatus{
		{Feed: "plain", OK: 2, Superseded: 1, Failed: 1, Running: 1, Rows: 10, DeadLetters: 1, LastLoad: feeds["plain"].LastLoad},
		{Feed: "kept"},
		{Feed: deadletter.Unrouted, DeadLetters: 1},
	} {
		if got := feeds[want.Feed]; got == nil || *got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAPollAsksAgainOnlyAboutWhatHasChanged(t *testing.T) {
	s := history(t, "ok plain/a@1")
	objects := newKnownObjects(s.ledger)
	pass := func() (has bool, received uint64) {
		testbed.Must(t, objects.beginPass(t.Context()))
		received = s.Received(func() {
			found, err := objects.standingOf(t.Context(), ledger.Object{Feed: "plain", Bucket: bucket, Key: "plain/a"}, "1")
			testbed.Must(t, err)
			has = found == known
		})
		return has, received
	}
	pass()
	pass()
	if has, received := pass(); !has || received > 0 {
		t.Errorf("the third pass found %t, for %d bytes", has, received)
	}
	s.then("ok plain/a@2")
	if has, _ := pass(); has {
		t.Error("content that was replaced is still known")
	}
}

func TestCommandsCostNoMoreAfterTenTimesTheHistory(t *testing.T) {
	s := history(t, "letter plain/small/a", "ok plain/small/a")
	ctx := t.Context()
	commands := map[string]func() error{
		"status": func() error { _, err := s.Status(ctx, ""); return err },
		"object": func() error { _, err := s.Object(ctx, bucket, "plain/small/a"); return err },
		"replay": func() error {
			_, err := seq.Collect(s.Replay(ctx, ReplayRequest{pattern: "plain/small/**", DryRun: true, Fingerprint: func(config.Feed) string { return "" }}))
			return err
		},
	}
	costsAfter := func(files int) map[string]uint64 {
		for n := range files {
			key := fmt.Sprint("plain/past/", files, "-", n)
			s.then("letter "+key, "ok "+key)
		}
		testbed.Must(t, commands["status"]())
		testbed.Must(t, commands["status"]())
		costs := map[string]uint64{}
		for name, command := range commands {
			costs[name] = s.Received(func() { testbed.Must(t, command()) })
		}
		return costs
	}
	short, long := costsAfter(100), costsAfter(900)
	for name := range commands {
		if long[name] > short[name]*3/2 {
			t.Errorf("%s received %d bytes, and then %d", name, short[name], long[name])
		}
	}
}

func TestAPatternThatNamesAnObjectSelectsNoOther(t *testing.T) {
	keys := []string{"plain/x[1]", "plain/x1", "plain/a b", "plain/a%20b", "plain/open["}
	s := history(t)
	for _, key := range keys {
		s.then("letter " + key)
	}
	for pattern, want := range map[string][]int{
		"plain/x[1]": {0}, "plain/x[12]": {1}, "s3://b/plain/a%20b": {2}, "s3://b/plain/a%2520b": {3}, "plain/a%20b": {3}, "plain/open[": {4},
	} {
		filter, err := s.NewFilter(t.Context(), "", pattern)
		testbed.Must(t, err)
		letters, err := s.Failed(t.Context(), filter)
		testbed.Must(t, err)
		testbed.Equal(t, pattern, positions(letters), want)
	}
}
