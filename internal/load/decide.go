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

// This file decides what to do about an object. It sends nothing and reads no clock.

const (
	// Lower counts condemn good files that were near a bad one, or near an operator's kill -9.
	deathsUntilAlone = 3
	deathsUntilDead  = 6
	// youngLoad is how long a load may go on although its object has changed. Most end sooner.
	youngLoad = 2 * time.Second
	// notFoundFor is short because S3 is consistent: a missing object has nearly always been deleted.
	notFoundFor = 3 * time.Second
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
}

// situation is all that a decision rests on.
type situation struct {
	request
	now time.Time
	// last is the object's latest load and, if that is running, tail is its last message.
	last ledger.Load
	tail sink.Tail
	// held is what S3 holds, unless it gave a refusal. It need not be asked about a load that is unrecorded.
	held    object.Info
	refusal error
	// recalled is the ledger's load of the content that toRecall names.
	recalled ledger.Load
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
)

// action is what to do in a situation.
type action struct {
	step step
	// missed is content that is gone unread. Its dead letter comes before the step.
	missed *ledger.Content
	// again asks for another look after the step.
	again bool

	// load is the one to abort or resume, or the outline of the one to start.
	load   ledger.Load
	delay  time.Duration // with doWait and doRetry
	reason string        // with doGiveUp and doAbort
	unread bool          // with doAbort: the failure says nothing about the content
	alone  bool          // with doResume: no other file may run meanwhile
}

func decide(s situation) action {
	switch {
	case s.unrecorded():
		return action{step: doRecord, again: true}
	case s.refusal != nil:
		return s.whenRefused()
	case s.last.State == ledger.Running:
		return s.whenUnfinished()
	}
	return s.whenEnded()
}

// unrecorded reports whether the last load has its end message, and the ledger does not say so yet.
func (s situation) unrecorded() bool { return s.last.State == ledger.Running && s.tail.End != "" }

// whenRefused gives delayed retries for a bounded time, then a dead letter.
func (s situation) whenRefused() action {
	delay, patient := s.retryDelay()
	if patient && isUnavailable(s.refusal) {
		return action{step: doRetry, delay: delay}
	}
	if s.alreadyRead() {
		return action{step: doNothing}
	}
	if s.inOtherHands() {
		return action{step: doWait, delay: s.busyDelay()}
	}
	if patient {
		return action{step: doRetry, delay: delay}
	}
	version := s.wanted().Version
	aboutLast := version == "" || version == s.last.Version
	if s.last.State == ledger.Running && aboutLast {
		return action{step: doAbort, load: s.last, reason: s.refusal.Error(), unread: true}
	}
	return action{step: doGiveUp, reason: s.refusal.Error()}
}

// alreadyRead recognises a late or repeated event for an object that was loaded and then removed.
func (s situation) alreadyRead() bool {
	load := s.last
	if s.wanted().Version != "" {
		load = s.loadOf(s.namedContent())
	}
	ended := load.Generation > 0 && load.State != ledger.Running
	if !ended || load.Unread || s.replays(load) {
		return false
	}
	return s.named.ETag == load.ETag || s.delivery.Published.Before(load.Started)
}

// retryDelay counts deliveries as well as time, so that an event from a long backlog gets its retries too.
func (s situation) retryDelay() (delay time.Duration, patient bool) {
	if unavailable, ok := errors.AsType[*object.UnavailableError](s.refusal); ok {
		return s.unavailableDelay(unavailable.Alone)
	}
	patience := s.retryFor
	if errors.Is(s.refusal, object.ErrNotFound) {
		patience = min(patience, notFoundFor)
	}
	longest := min(patience/3, time.Minute)
	var waited time.Duration
	for count := 1; count < s.delivery.Count; count++ {
		waited += backOff(count, time.Second, longest)
	}
	patient = waited < patience || s.now.Sub(s.delivery.Published) < patience
	return backOff(s.delivery.Count, time.Second, longest), patient
}

// unavailableDelay waits out an outage for ever, and looks often enough to notice its end soon.
func (r request) unavailableDelay(alone time.Duration) (delay time.Duration, patient bool) {
	const shortest, longestInOutage = 100 * time.Millisecond, 2 * time.Second
	longest := min(max(longestInOutage, alone/2), r.retryFor/3, time.Minute)
	return backOff(r.delivery.Count, shortest, max(shortest, longest)), alone == 0 || alone < r.retryFor
}

// inOtherHands reports whether another event's worker seems to be running the last load.
// That event is not settled, so it will see the load through whatever happens.
func (s situation) inOtherHands() bool {
	owner := s.last.Owner()
	if s.last.State != ledger.Running || owner.Event == s.delivery.Event || owner.Left != "" {
		return false
	}
	return s.now.Sub(owner.Started) < s.ackWait || s.now.Sub(s.tail.Time) < s.ackWait
}

// whenUnfinished goes on with the last load if its pin can be honoured, and otherwise ends it.
func (s situation) whenUnfinished() action {
	same := s.isLoadOf(s.last, contentOf(s.held))
	worthFinishing := same || s.keepsVersions || s.now.Sub(s.last.Started) < youngLoad
	if worthFinishing && s.inOtherHands() {
		return action{step: doWait, delay: s.busyDelay()}
	}
	if !same || s.last.Settings != s.settings {
		supersede := action{step: doAbort, load: s.last, reason: wire.Superseded, unread: true, again: true}
		if !same && s.keepsVersions && s.last.Version == "" {
			supersede.missed = &ledger.Content{ETag: s.last.ETag}
		}
		return supersede
	}
	load := countDeath(s.last, s.tail)
	if load.Deaths >= deathsUntilDead {
		return action{step: doAbort, load: load, reason: fmt.Sprintf(
			"workers died %d times while loading this file, the last %d with no other file running; "+
				"look for out-of-memory kills, raise the memory limit or split the file, and replay it",
			load.Deaths, load.Deaths-deathsUntilAlone)}
	}
	return action{step: doResume, load: load, alone: load.Deaths >= deathsUntilAlone, again: s.replays(load)}
}

// countDeath blames a file for an owner that stored nothing and vanished without an excuse.
func countDeath(load ledger.Load, tail sink.Tail) ledger.Load {
	owner := load.Owner()
	switch {
	case tail.Sequence != load.Progress:
		load.Deaths = 0
		load.Progress = tail.Sequence
	case !owner.Waited && owner.Left == "":
		load.Deaths++
	}
	return load
}

// whenEnded starts the next generation, unless the content has been loaded.
func (s situation) whenEnded() action {
	earlier := s.predecessor()
	same := s.isLoadOf(earlier, contentOf(s.held))
	replay := s.replays(earlier)
	if same && !earlier.Unread && !replay {
		return action{step: doNothing, missed: s.missedContent()}
	}
	next := ledger.Load{Follows: earlier.LastOK(), Replayed: replay || same && earlier.Replayed}
	forcedNow := replay && s.named.Replay.Force
	stillForced := earlier.Forced && earlier.Unread
	next.Forced = same && (forcedNow || stillForced)
	return action{step: doStart, load: next, missed: s.missedContent()}
}

// predecessor is the load that a load of what S3 holds would follow, or the zero Load.
func (s situation) predecessor() ledger.Load {
	content := contentOf(s.held)
	switch {
	case !s.keepsVersions:
		return s.last
	case content.Version == "" && !s.isLoadOf(s.last, content):
		// Without versions, content that comes back after other content is new data.
		return ledger.Load{}
	}
	return s.loadOf(content)
}

// missedContent is what the event names, if that was overwritten before any load had read it.
func (s situation) missedContent() *ledger.Content {
	if !s.overwrittenBy(s.held) {
		return nil
	}
	content := ledger.Content{ETag: s.named.ETag}
	if load := s.loadOf(content); load.Generation > 0 && !load.Unread {
		return nil
	}
	return &content
}

// toRecall names the content whose load the decision needs, if the last load is not that one.
func (s situation) toRecall() (content ledger.Content, needed bool) {
	switch {
	case s.refusal != nil:
		content = s.namedContent()
		needed = s.wanted().Version != ""
	case s.last.State == ledger.Running:
		needed = false
	case s.overwrittenBy(s.held):
		content = ledger.Content{ETag: s.named.ETag}
		needed = true
	default:
		content = contentOf(s.held)
		needed = s.keepsVersions && content.Version != ""
	}
	return content, needed && !s.isLoadOf(s.last, content)
}

func (s situation) loadOf(content ledger.Content) ledger.Load {
	if s.isLoadOf(s.last, content) {
		return s.last
	}
	return s.recalled
}

func (p policy) isLoadOf(load ledger.Load, content ledger.Content) bool {
	sameVersion := !p.keepsVersions || load.Version == content.Version
	return load.Generation > 0 && load.ETag == content.ETag && sameVersion
}

// wanted is what the event asks for: the latest content, unless the feed keeps every version.
func (r request) wanted() object.Ref {
	ref := object.Ref{Bucket: r.named.Bucket, Key: r.named.Key}
	if r.keepsVersions {
		ref.Version = r.named.Version
	}
	return ref
}

func (r request) namedContent() ledger.Content {
	return ledger.Content{ETag: r.named.ETag, Version: r.named.Version}
}

// overwrittenBy reports whether the event names a version to keep that an unversioned bucket does not have any more.
func (r request) overwrittenBy(held object.Info) bool {
	namesOther := r.named.ETag != "" && r.named.ETag != held.ETag
	return r.keepsVersions && held.Version == "" && namesOther
}

func (r request) replays(load ledger.Load) bool {
	return r.named.Replay != nil && r.named.Replay.After >= load.Generation
}

func (r request) busyDelay() time.Duration {
	return backOff(r.delivery.Count, 100*time.Millisecond, min(r.ackWait/2, 5*time.Second))
}

func contentOf(info object.Info) ledger.Content {
	return ledger.Content{ETag: info.ETag, Version: info.Version}
}
