package load

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/object"
)

var (
	now     = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)
	longAgo = now.Add(-time.Hour)
	first   = ledger.Predecessor{Generation: 1, ID: "first"}
)

// A fact changes the plainest situation: a first delivery for a new key, which holds the content "a".
type fact func(*situation)

func given(facts []fact) situation {
	s := situation{now: now, recalled: map[ledger.Content]ledger.Load{}, hashes: map[ledger.Content]string{}}
	s.policy = policy{settings: "today", ackWait: 30 * time.Second, retryFor: 15 * time.Minute}
	s.delivery = Delivery{Event: "ours", Count: 1, Published: now}
	s.held.ETag = "a"
	for _, apply := range facts {
		apply(&s)
	}
	return s
}

// ended and running make a first load of some content.
func ended(state, etag, version string) ledger.Load {
	return ledger.Load{
		ID: first.ID, Generation: first.Generation, State: state, Started: longAgo, Settings: "today",
		Content: ledger.Content{ETag: etag, Version: version},
	}
}

func running(etag string) fact {
	return func(s *situation) {
		s.last = ended(ledger.Running, etag, "")
		s.last.Attempts = []ledger.Attempt{{Event: "ours", Started: longAgo}}
	}
}

func loaded(etag, version string) fact {
	return func(s *situation) { s.last = ended(wire.EndOK, etag, version) }
}

func failed(etag string) fact {
	return func(s *situation) { s.last = ended(wire.EndFailed, etag, "") }
}

// loadedBefore is a load that only a recall finds.
func loadedBefore(etag, version string) fact {
	return func(s *situation) {
		for _, content := range s.toRecall() {
			if content.Version == version && content.ETag == etag || content == (ledger.Content{ETag: etag}) {
				s.recalled[content] = ended(wire.EndOK, etag, version)
			}
		}
	}
}

func holds(etag, version string) fact {
	return func(s *situation) { s.held.Ref = object.Ref{ETag: etag, Version: version} }
}

func names(etag, version string) fact {
	return func(s *situation) { s.named = event.Object{ETag: etag, Version: version} }
}

func replayAfter(generation int) fact {
	return func(s *situation) { s.named.Replay = &event.Replay{After: generation} }
}

func delivered(count int, published time.Time) fact {
	return func(s *situation) { s.delivery = Delivery{Event: "ours", Count: count, Published: published} }
}

func unavailable(alone time.Duration) fact {
	return func(s *situation) { s.refusal = &object.UnavailableError{Cause: errors.New("500"), Alone: alone} }
}

// hashed gives the last load a hash, and found is what reading some content for its hash gave.
func hashed(sum string) fact { return func(s *situation) { s.last.Hash = sum } }

func found(etag, version, sum string) fact {
	return func(s *situation) { s.hashes[ledger.Content{ETag: etag, Version: version}] = sum }
}

func adjoining(s *situation) { s.neighbour = s.last }

func deletion(s *situation) { s.named.Deleted = true }

func forgot(etag string) fact {
	return func(s *situation) { s.last.Forgotten = []string{etag} }
}

func alias(etag, version string) fact {
	return func(s *situation) { s.last.Alias = ledger.Content{ETag: etag, Version: version} }
}

func ofVersion(version string) fact { return func(s *situation) { s.last.Version = version } }

func claimedFor(event string) fact {
	return func(s *situation) { s.last.Attempts = []ledger.Attempt{{Event: event}} }
}

// movedTo makes the key unwanted here, and gives the facts of the feed that takes it.
func movedTo(facts ...fact) fact {
	return func(s *situation) {
		s.unwanted = true
		s.successor = new(given(facts))
	}
}

func deaths(count int) fact { return func(s *situation) { s.last.Deaths = count } }

func keep(s *situation)           { s.keepsVersions = true }
func denied(s *situation)         { s.refusal = object.ErrRefused }
func gone(s *situation)           { s.refusal = object.ErrNotFound }
func unread(s *situation)         { s.last.Unread = true }
func replayed(s *situation)       { s.last.Replayed = true }
func forcing(s *situation)        { s.named.Replay.Force = true }
func forced(s *situation)         { s.last.Forced = true }
func young(s *situation)          { s.last.Started = now }
func newSettings(s *situation)    { s.settings = "tomorrow" }
func progressed(s *situation)     { s.tail.Sequence = 7 }
func publishing(s *situation)     { s.tail.Time = now }
func endStored(s *situation)      { s.tail.End = wire.EndOK }
func otherEvent(s *situation)     { s.last.Attempts[0].Event = "theirs" }
func justClaimed(s *situation)    { s.last.Attempts[0].Started = now }
func ownerLeft(s *situation)      { s.last.Attempts[0].Left = "handed back" }
func ownerAlive(s *situation)     { s.last.Attempts[0].Alive = now }
func grown(s *situation)          { s.last.Continues = true }
func replayedBefore(s *situation) { s.last.EarlierReplay = 1 }
func seenEarlier(s *situation)    { s.last.Seen = longAgo.Add(-time.Second) }
func midLoad(s *situation)        { s.midLoad = true }
func longer(s *situation)         { s.last.Size, s.held.Size = 1, 2 }
func withdrawal(s *situation)     { s.last.Withdrawn = "moved" }
func unrouted(s *situation)       { s.unwanted = true }
func ownerWaited(s *situation)    { s.last.Attempts[0].Waited = true }

func TestDecide(t *testing.T) {
	var (
		nothing   = action{step: doNothing}
		wait      = action{step: doWait, delay: 100 * time.Millisecond}
		startNew  = action{step: doStart}
		startNext = action{step: doStart, load: ledger.Load{Follows: first}}
		supersede = action{step: doAbort, reason: wire.Superseded, unread: true, again: true}
		giveUp    = action{step: doGiveUp, reason: object.ErrNotFound.Error()}
		missedB   = gap{ledger.Content{ETag: "b"}, reasonOverwritten}
		unnamedB  = gap{ledger.Content{ETag: "b"}, reasonUnnamed}
		withdraw  = action{step: doWithdraw, reason: reasonMoved}
		replay    = action{step: doStart, load: ledger.Load{Follows: first, Replayed: true}}
		retry     = action{step: doRetry, delay: time.Minute}
		contentA  = ledger.Content{ETag: "a"}
		exhausted = delivered(9, longAgo)
	)
	resume := func(deaths int) action { return action{step: doResume, load: ledger.Load{Deaths: deaths}} }
	tests := []struct {
		name  string
		facts []fact
		want  action
	}{
		{"a new key is loaded", nil, startNew},
		{"loaded content is a duplicate", []fact{loaded("a", "")}, nothing},
		{"new settings alone load nothing", []fact{loaded("a", ""), newSettings}, nothing},
		{"new content follows the last load", []fact{loaded("b", "")}, startNext},
		{"a new version of the same bytes is a duplicate", []fact{loaded("a", "1"), holds("a", "2")}, nothing},
		{"the event's ETag is only a hint", []fact{loaded("a", ""), names("b", "")}, nothing},
		{"a bad file is not tried again", []fact{failed("a")}, nothing},
		{"a file that was never read is tried again", []fact{failed("a"), unread}, startNew},
		{"a failed load is not followed", []fact{failed("b")}, startNew},

		{"a replay loads the same content", []fact{loaded("a", ""), replayAfter(1)}, replay},
		{"a replay is done once", []fact{loaded("a", ""), replayed, newSettings, replayAfter(0)}, nothing},
		{"a correction does its work", []fact{loaded("a", ""), replayAfter(0)}, nothing},
		{"unless it was read with other settings", []fact{loaded("a", ""), newSettings, replayAfter(0)}, replay},
		{"growth does not", []fact{loaded("a", ""), grown, replayAfter(0)}, replay},
		{"nor does growth after a replay call for another", []fact{loaded("a", ""), grown, replayedBefore, replayAfter(0)}, nothing},
		{"a failed replay passes on to new content", []fact{failed("b"), replayed}, action{step: doStart, load: ledger.Load{Replayed: true, EarlierReplay: 1}}},
		{"junk that came after a replay was queued is not forced", []fact{failed("a"), replayAfter(0), forcing}, action{step: doStart, load: ledger.Load{Replayed: true}}},
		{"a replay of a file that grew and is gone is a dead letter", []fact{loaded("a", ""), grown, young, replayAfter(0), gone, exhausted}, giveUp},
		{"an unread replay stays a replay", []fact{failed("a"), unread, replayed}, action{step: doStart, load: ledger.Load{Replayed: true}}},
		{"a replay can force content", []fact{failed("a"), replayAfter(1), forcing}, action{step: doStart, load: ledger.Load{Replayed: true, Forced: true}}},
		{"but not content that has come since", []fact{failed("b"), replayAfter(1), forcing}, action{step: doStart, load: ledger.Load{Replayed: true}}},
		{"an unread load stays forced", []fact{failed("a"), unread, forced}, action{step: doStart, load: ledger.Load{Forced: true}}},
		{"new content after a forced load is not", []fact{failed("b"), unread, forced}, startNew},
		{"new content after a replay is none", []fact{loaded("b", ""), replayed}, action{step: doStart, load: ledger.Load{Follows: first, EarlierReplay: 1}}},
		{"a replay finishes a running load first", []fact{running("a"), replayAfter(1)}, action{step: doResume, load: ledger.Load{Deaths: 1}, again: true}},

		{"keep: new content replaces nothing", []fact{keep, loaded("b", "")}, startNew},
		{"keep: a new version with the same ETag is no data", []fact{keep, loaded("a", "1"), holds("a", "2"), adjoining}, action{step: doAlias}},
		{"keep: unless another came between", []fact{keep, loaded("a", "1"), holds("a", "3")}, action{step: doStart}},
		{"keep: a new ETag of the same size is hashed", []fact{keep, loaded("b", ""), hashed("x")}, hashOf(contentA)},
		{"keep: one of another size is not", []fact{keep, loaded("b", ""), hashed("x"), longer}, startNew},
		{"keep: the same hash is no data", []fact{keep, loaded("b", ""), hashed("x"), found("a", "", "x")}, action{step: doAlias}},
		{"keep: another hash is", []fact{keep, loaded("b", ""), hashed("x"), found("a", "", "y")}, startNew},
		{"keep: an alias is a duplicate", []fact{keep, loaded("b", ""), hashed("x"), alias("a", "")}, nothing},
		{"keep: its replay replaces the load", []fact{keep, loaded("b", ""), alias("a", ""), replayAfter(1)}, replay},
		{"keep: a version that is an alias has nothing to replay", []fact{keep, loaded("a", "1"), hashed("x"), alias("a", "2"), holds("a", "2"), replayAfter(1)}, nothing},
		{"keep: a load with no hash gets one", []fact{keep, loaded("a", "")}, hashOf(contentA)},
		{"keep: also from an earlier version", []fact{keep, loaded("b", "1"), holds("a", "2"), adjoining}, hashOf(ledger.Content{ETag: "b", Version: "1"})},
		{"keep: unless that is gone", []fact{keep, loaded("b", "1"), holds("a", "2"), found("b", "1", "")}, startNew},
		{"keep: a version named only by its ETag is reported", []fact{keep, holds("a", "2"), names("b", "")}, action{step: doStart, missed: unnamedB}},
		{"keep: unless it was read", []fact{keep, loaded("a", "2"), hashed("x"), holds("a", "2"), names("b", ""), loadedBefore("b", "1")}, nothing},
		{"keep: it is a dead letter too if the key is gone", []fact{keep, loaded("a", "2"), young, names("b", ""), gone, exhausted}, giveUp},
		{"keep: an event that names nothing needs a version of its own", []fact{keep, loaded("a", "2"), hashed("x"), holds("a", "2"), claimedFor("theirs")},
			action{missed: gap{ledger.Content{ETag: "a", Version: "2"}, reasonUnmatched}}},
		{"keep: which its redelivery finds", []fact{keep, loaded("a", "2"), hashed("x"), holds("a", "2"), claimedFor("ours")}, nothing},
		{"keep: a replay of overwritten content is reported", []fact{keep, loaded("b", ""), names("b", ""), replayAfter(1)}, action{step: doStart, load: ledger.Load{Replayed: true}, missed: missedB}},
		{"keep: an abandoned version is finished first", []fact{keep, running("b"), ofVersion("1"), holds("a", "2")}, action{step: doResume, load: ledger.Load{Deaths: 1}, again: true}},
		{"keep: or reported, if it cannot be", []fact{keep, running("b"), ofVersion("1"), holds("a", "2"), newSettings},
			action{step: doAbort, reason: wire.Superseded, unread: true, again: true, missed: gap{ledger.Content{ETag: "b", Version: "1"}, reasonUnfinished}}},
		{"keep: or ended, if it is gone", []fact{keep, running("b"), ofVersion("1"), names("a", "2"), gone, midLoad, exhausted}, action{step: doAbort, reason: giveUp.reason, unread: true}},
		{"keep: an earlier version is a duplicate", []fact{keep, loaded("b", "2"), holds("a", "1"), names("a", "1"), loadedBefore("a", "1")}, nothing},
		{"keep: without versions, content that returns is data", []fact{keep, loaded("b", ""), loadedBefore("a", "")}, startNew},
		{"keep: overwritten content is reported", []fact{keep, names("b", "")}, action{step: doStart, missed: missedB}},
		{"keep: it is reported though the key is loaded", []fact{keep, loaded("a", ""), hashed("x"), names("b", "")}, action{step: doNothing, missed: missedB}},
		{"keep: it is not reported if it was read", []fact{keep, loaded("a", ""), hashed("x"), names("b", ""), loadedBefore("b", "")}, nothing},
		{"keep: a half-read overwrite is reported", []fact{keep, running("b")}, action{step: doAbort, reason: wire.Superseded, unread: true, again: true, missed: missedB}},
		{"keep: another's load of old content may finish", []fact{keep, running("b"), otherEvent, publishing}, wait},

		{"a stored end is recorded", []fact{running("a"), endStored}, action{step: doRecord, again: true}},
		{"a fresh claim is left alone", []fact{running("a"), otherEvent, justClaimed}, wait},
		{"a load that publishes is left alone", []fact{running("a"), otherEvent, publishing}, wait},
		{"so is a slow one whose owner shows life", []fact{running("a"), otherEvent, ownerAlive}, wait},
		{"a silent load is taken over", []fact{running("a"), otherEvent}, resume(1)},
		{"a load that was handed back is taken at once", []fact{running("a"), otherEvent, publishing, ownerLeft}, resume(0)},
		{"a redelivery takes its own load at once", []fact{running("a"), justClaimed}, resume(1)},
		{"an outage excuses a death", []fact{running("a"), ownerWaited}, resume(0)},
		{"progress clears the deaths", []fact{running("a"), deaths(5), progressed}, action{step: doResume, load: ledger.Load{Progress: 7}}},
		{"the second death changes nothing", []fact{running("a"), deaths(1)}, resume(2)},
		{"the third death isolates a file", []fact{running("a"), deaths(2)}, action{step: doResume, load: ledger.Load{Deaths: 3}, alone: true}},
		{"the sixth death condemns it", []fact{running("a"), deaths(5)}, action{step: doAbort, load: ledger.Load{Deaths: 6}, reason: "workers died 6 times"}},
		{"an overwrite supersedes a long load", []fact{running("b"), otherEvent, publishing}, supersede},
		{"an overwrite waits for a young load", []fact{running("b"), otherEvent, publishing, young}, wait},
		{"new settings supersede an abandoned load", []fact{running("a"), newSettings}, supersede},

		{"a moved key is withdrawn once it has loaded", []fact{loaded("b", ""), movedTo(loaded("a", ""))}, withdraw},
		{"not if it has failed", []fact{loaded("b", ""), movedTo(failed("a"))}, nothing},
		{"not for older content", []fact{loaded("a", ""), movedTo(loaded("b", ""))}, nothing},
		{"not if it was withdrawn there too", []fact{loaded("a", ""), movedTo(loaded("", ""), young, gone)}, nothing},
		{"though it has been removed since", []fact{loaded("b", ""), movedTo(loaded("a", ""), young, gone)}, withdraw},
		{"not from a feed that keeps versions", []fact{keep, loaded("a", ""), movedTo(loaded("a", ""))}, nothing},
		{"not twice", []fact{loaded("", ""), withdrawal, movedTo(loaded("a", ""))}, nothing},
		{"not if no feed takes it", []fact{loaded("a", ""), unrouted}, nothing},
		{"its abandoned load is ended", []fact{keep, running("a"), unrouted}, supersede},
		{"a live one may finish", []fact{running("a"), otherEvent, ownerAlive, unrouted}, wait},
		{"a withdrawal is finished by whoever finds it", []fact{running(""), withdrawal, otherEvent, justClaimed}, action{step: doFinishWithdrawal, again: true}},
		{"a key that comes back is loaded", []fact{loaded("", ""), withdrawal}, startNext},

		{"a deleted key is withdrawn", []fact{loaded("a", ""), deletion, gone}, action{step: doWithdraw, reason: reasonDeleted, again: true}},
		{"a deleted key's running load is ended", []fact{running("a"), deletion, gone}, supersede},
		{"a deleted key is withdrawn once", []fact{loaded("", ""), withdrawal, deletion, gone}, nothing},
		{"a key that is there again is kept", []fact{loaded("a", ""), deletion}, nothing},
		{"a refusal is no deletion", []fact{loaded("a", ""), deletion, denied}, action{step: doRetry, delay: time.Second}},
		{"forgotten content is not loaded", []fact{loaded("", ""), withdrawal, forgot("a"), replayAfter(1)}, nothing},
		{"other content is", []fact{loaded("", ""), withdrawal, forgot("b")}, startNext},

		{"an outage is waited out, with short pauses", []fact{unavailable(0), delivered(999, longAgo)}, action{step: doRetry, delay: 2 * time.Second}},
		{"it leaves a load to be resumed", []fact{running("a"), unavailable(0)}, action{step: doRetry, delay: 100 * time.Millisecond}},
		{"an object that fails alone is tried less often", []fact{unavailable(time.Minute), exhausted}, action{step: doRetry, delay: 25600 * time.Millisecond}},
		{"and at last given up", []fact{unavailable(time.Hour)}, action{step: doGiveUp, reason: "500"}},
		{"with its load", []fact{running("a"), unavailable(time.Hour)}, action{step: doAbort, reason: "500", unread: true}},

		{"a refusal is retried", []fact{denied}, action{step: doRetry, delay: time.Second}},
		{"retries slow down", []fact{denied, delivered(4, now)}, action{step: doRetry, delay: 8 * time.Second}},
		{"an old event gets its retries too", []fact{denied, exhausted}, action{step: doRetry, delay: time.Minute}},
		{"retries end", []fact{denied, delivered(30, longAgo)}, action{step: doGiveUp, reason: object.ErrRefused.Error()}},
		{"a missing object is given up sooner", []fact{gone, exhausted}, giveUp},
		{"a removed object that was loaded is a duplicate", []fact{loaded("a", ""), names("a", ""), gone}, nothing},
		{"so is one whose event came before its load", []fact{loaded("a", ""), young, gone, exhausted}, nothing},
		{"but not after its load had looked", []fact{loaded("a", ""), young, seenEarlier, gone, exhausted}, giveUp},
		{"a refused overwrite is retried whatever the clocks say", []fact{loaded("a", ""), young, names("b", ""), denied, exhausted}, retry},
		{"a removed overwrite is a dead letter", []fact{loaded("a", ""), names("b", ""), gone, exhausted}, giveUp},
		{"a removed object cannot be replayed", []fact{loaded("a", ""), names("a", ""), replayAfter(1), gone, exhausted}, giveUp},
		{"a refusal leaves another's load alone", []fact{running("a"), otherEvent, publishing, gone, exhausted}, action{step: doWait, delay: 5 * time.Second}},
		{"a refusal ends an abandoned load", []fact{running("a"), gone, exhausted}, action{step: doAbort, reason: giveUp.reason, unread: true}},
		{"keep: but not that of another version", []fact{keep, running("a"), names("b", "2"), gone, exhausted}, giveUp},
		{"keep: a removed version that was loaded is a duplicate", []fact{keep, loaded("b", "2"), names("a", "1"), gone, loadedBefore("a", "1")}, nothing},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := given(tt.facts)
			got := decide(s)
			// A row gives only the start of a reason, and only the counters of a load that is in the ledger already.
			want := tt.want
			if want.reason != "" && strings.HasPrefix(got.reason, want.reason) {
				want.reason = got.reason
			}
			if want.step == doAbort || want.step == doResume {
				want.load = s.last
				want.load.Deaths = tt.want.load.Deaths
				want.load.Progress = tt.want.load.Progress
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
		})
	}
}
