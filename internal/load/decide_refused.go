package load

import (
	"cmp"
	"errors"
	"time"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/object"
)

// notFoundFor is short because S3 is consistent: a missing object has nearly always been deleted.
const notFoundFor = 3 * time.Second

// whenRefused gives delayed retries for a bounded time, then a dead letter.
func (s situation) whenRefused() action {
	delay, patient := s.retryDelay()
	retry := action{step: doRetry, delay: delay}
	version := s.wanted().Version
	aboutLast := s.midLoad || version == "" || version == s.last.Version
	switch {
	case patient && isUnavailable(s.refusal):
		return retry
	case !s.midLoad && s.alreadyRead():
		return action{step: doNothing}
	case s.inOtherHands():
		return s.wait()
	case patient:
		return retry
	case s.running() && aboutLast:
		// The load's dead letter does not stand for another version that the event names.
		namesOther := !s.midLoad && s.namesContentToKeep() && !s.isLoadOf(s.last, s.namedContent())
		return action{step: doAbort, load: s.last, reason: s.refusal.Error(), unread: true, again: namesOther}
	}
	return action{step: doGiveUp, reason: s.refusal.Error()}
}

// alreadyRead recognises a late or repeated event for an object that was loaded and cannot be read any more.
func (s situation) alreadyRead() bool {
	load := s.last
	if s.namesContentToKeep() {
		load = s.loadOf(s.namedContent())
	}
	ended := load.Generation > 0 && load.State != ledger.Running
	if !ended || load.Unread || s.replays(load) {
		return false
	}
	if s.namesContentToKeep() || load.Knows(s.named.ETag) {
		return true
	}
	// Clocks differ, so they are trusted only about an object that nothing could load.
	loadCameLater := s.delivery.Published.Before(cmp.Or(load.Seen, load.Started))
	return loadCameLater && errors.Is(s.refusal, object.ErrNotFound)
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
