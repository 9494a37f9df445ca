package load

import (
	"errors"
	"fmt"
	"time"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/object"
	"arrowfeed/internal/sink"
)

// This file and the others named decide_* decide what to do about an object. They send nothing and read no clock.

const (
	// Lower counts condemn good files that were near a bad one, or near an operator's kill -9.
	deathsUntilAlone = 3
	deathsUntilDead  = 6
	// youngLoad is how long a load may go on although its object has changed. Most end sooner.
	youngLoad = 2 * time.Second
)

// policy is what the configuration says about a feed's objects.
type policy struct {
	// keepsVersions makes every version of an object data of its own, not a correction.
	keepsVersions bool
	// settings is the feed's Fingerprint.
	settings          string
	ackWait, retryFor time.Duration
}

// request is one object that a delivery names, under its feed's policy.
type request struct {
	policy
	delivery Delivery
	named    event.Object
	// unwanted says that the feed may have taken the key once, and does not today.
	unwanted bool
	// forgottenElsewhere has the ETags of the key that were forgotten in other feeds.
	forgottenElsewhere []string
}

// situation is all that a decision rests on.
type situation struct {
	request
	now time.Time
	// last is the object's latest load and, if that is running, tail is its last message.
	last ledger.Load
	tail sink.Tail
	// held is what S3 held at some time after asked, unless it gave a refusal. It is asked only if needsStore.
	held    object.Info
	asked   time.Time
	refusal error
	// midLoad says that the refusal came to this worker's own attempt at the last load.
	midLoad bool
	// recalled has the ledger's loads of the contents that toRecall names.
	recalled map[ledger.Content]ledger.Load
	// hashes has what doHash has found: "" for content that cannot be read.
	hashes map[ledger.Content]string
	// neighbour is what findNeighbour gave, if it was needed.
	neighbour ledger.Load
	// skippedNone says that every version which S3 lists has been read. It is asked only before a dead letter that doubts it.
	skippedNone bool
	// successor, where the key is unwanted and withdrawable, is the situation in a feed that takes it. It is gathered after last.
	successor *situation
}

type step int

const (
	doNothing step = iota
	doWait         // for another event's worker
	doRetry        // the refused request
	doGiveUp       // on the refused request, with a dead letter
	doRecord       // the ending that is in the stream
	doAbort
	doResume
	doStart
	doHash
	doAlias // the twin stands for what S3 holds too
	doWithdraw
	doFinishWithdrawal
)

// action is what to do in a situation.
type action struct {
	step step
	// missed, unless it is zero, calls for a dead letter before the step.
	missed gap
	// again asks for another look after the step.
	again bool

	// load is the one to abort or resume, or the outline of the one to start.
	load    ledger.Load
	content ledger.Content // with doHash
	delay   time.Duration  // with doWait and doRetry
	reason  string         // with doGiveUp, doAbort and doWithdraw
	unread  bool           // with doAbort: the failure says nothing about the content
	alone   bool           // with doResume: no other file may run meanwhile
}

func decide(s situation) action {
	switch {
	case s.unrecorded():
		return action{step: doRecord, again: true}
	case s.withdrawing():
		return action{step: doFinishWithdrawal, again: true}
	case s.unwanted:
		return s.whenUnwanted()
	case s.named.Deleted && errors.Is(s.refusal, object.ErrNotFound):
		return s.whenDeleted()
	case s.refusal != nil:
		return s.whenRefused()
	case s.holdsForgotten():
		return action{step: doNothing}
	case s.running():
		return s.whenUnfinished()
	}
	return s.whenEnded()
}

func (s situation) running() bool { return s.last.State == ledger.Running }

// unrecorded reports whether the last load has its end message, and the ledger does not say so yet.
func (s situation) unrecorded() bool { return s.running() && s.tail.End != "" }

func (s situation) withdrawing() bool { return s.running() && s.last.Withdrawn != "" }

// needsStore reports whether the decision depends on what S3 holds.
func (s situation) needsStore() bool { return !s.unrecorded() && !s.withdrawing() && !s.unwanted }

// inOtherHands reports whether another event's worker seems to be running the last load.
// That event is not settled, so it will see the load through whatever happens.
func (s situation) inOtherHands() bool {
	owner := s.last.Owner()
	if !s.running() || owner.Event == s.delivery.Event || owner.Left != "" {
		return false
	}
	recent := func(sign time.Time) bool { return s.now.Sub(sign) < s.ackWait }
	return recent(owner.Started) || recent(owner.Alive) || recent(s.tail.Time)
}

func (s situation) wait() action { return action{step: doWait, delay: s.busyDelay()} }

func (s situation) supersede() action {
	return action{step: doAbort, load: s.last, reason: wire.Superseded, unread: true, again: true}
}

// whenUnfinished goes on with the last load if its pin can be honoured, and otherwise ends it.
func (s situation) whenUnfinished() action {
	same := s.isLoadOf(s.last, contentOf(s.held))
	worthFinishing := same || s.keepsVersions || s.now.Sub(s.last.Started) < youngLoad
	if worthFinishing && s.inOtherHands() {
		return s.wait()
	}
	stillWanted := same || s.keepsVersions && s.last.Version != ""
	if !stillWanted || s.last.Settings != s.settings {
		supersede := s.supersede()
		if !same && s.keepsVersions {
			supersede.missed = unfinished(s.last.Content)
		}
		return supersede
	}
	load := countDeath(s.last, s.tail)
	moreToDo := !same || s.replays(load) || s.missed(load) != gap{}
	if load.Deaths >= deathsUntilDead {
		return action{step: doAbort, load: load, again: moreToDo, reason: fmt.Sprintf(
			"workers died %d times while loading this file, the last %d with no other file running; "+
				"look for out-of-memory kills, raise the memory limit or split the file, and replay it",
			load.Deaths, load.Deaths-deathsUntilAlone)}
	}
	return action{step: doResume, load: load, alone: load.Deaths >= deathsUntilAlone, again: moreToDo}
}

// countDeath blames a file for an owner that stored nothing and vanished without an excuse.
func countDeath(load ledger.Load, tail sink.Tail) ledger.Load {
	switch {
	case tail.Sequence != load.Progress:
		load.Deaths = 0
		load.Progress = tail.Sequence
	case !load.Owner().Excused():
		load.Deaths++
	}
	return load
}

// whenEnded starts the next generation, unless the content has been loaded.
func (s situation) whenEnded() action {
	earlier, same := s.predecessor()
	replay := s.replays(earlier) && !s.isOtherVersionOf(earlier)
	if same && !earlier.Unread && !replay {
		if s.lacksHash() {
			return hashOf(contentOf(s.held))
		}
		return action{step: doNothing, missed: s.missed(earlier)}
	}
	if s.keepsVersions && !same {
		if compare, unsettled := s.compareBytes(); unsettled {
			return compare
		}
	}
	// A replay that did not end ok passes on to the next load, so that no growth continues the rows that it was to replace.
	replayOwed := earlier.Replayed && earlier.State != wire.EndOK
	next := ledger.Load{Follows: earlier.LastOK(), Replayed: replay || replayOwed, EarlierReplay: earlier.LastReplay()}
	forcedNow := replay && s.named.Replay.Force && earlier.Generation <= s.named.Replay.After
	stillForced := earlier.Forced && earlier.Unread
	next.Forced = same && (forcedNow || stillForced)
	return action{step: doStart, load: next, missed: s.missedByETag()}
}

// predecessor is the load that a load of what S3 holds would follow, or the zero Load. It may be of the same content.
func (s situation) predecessor() (load ledger.Load, same bool) {
	content := contentOf(s.held)
	same = s.isLoadOf(s.last, content)
	switch {
	case same || !s.keepsVersions:
		return s.last, same
	case content.Version == "" && !s.holdsNullAmongVersions():
		// Without versions, content that comes back after other content is new data.
		return ledger.Load{}, false
	}
	load = s.recalled[content]
	return load, load.Generation > 0
}

// isLoadOf tells contents apart by version where the feed keeps each, and otherwise by ETag.
func (p policy) isLoadOf(load ledger.Load, content ledger.Content) bool {
	if p.keepsVersions && content.Version != "" {
		return content.Version == load.Version || content.Version == load.Alias.Version
	}
	return content.ETag != "" && (content.ETag == load.ETag || content.ETag == load.Alias.ETag)
}

// wanted is what the event asks for: the latest content, unless the feed keeps every version.
func (r request) wanted() object.Ref {
	ref := object.Ref{Bucket: r.named.Bucket, Key: r.named.Key}
	if r.keepsVersions {
		ref.Version, ref.Null = r.named.Version, r.named.Null
	}
	return ref
}

// replays reports whether the event is a replay that is still to be done after a load.
// It is done once the whole file has been read since it was queued. Growth does not count.
func (r request) replays(load ledger.Load) bool {
	if r.named.Replay == nil {
		return false
	}
	after := r.named.Replay.After
	readWhole := load.State == wire.EndOK && !load.Continues && load.Settings == r.settings
	corrected := readWhole && load.Generation > after
	return !corrected && load.LastReplay() <= after
}

func (r request) busyDelay() time.Duration {
	return backOff(r.delivery.Count, 100*time.Millisecond, min(r.ackWait/2, 5*time.Second))
}

func contentOf(info object.Info) ledger.Content {
	return ledger.Content{ETag: info.ETag, Version: info.Version}
}
