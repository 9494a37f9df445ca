package load

import "arrowfeed/internal/ledger"

const reasonMoved = "the configuration gives the key to another feed"

// whenUnwanted leaves no load running in a feed that does not take the key, and withdraws the key once another feed has it.
func (s situation) whenUnwanted() action {
	switch {
	case s.inOtherHands():
		return s.wait()
	case s.running():
		return s.supersede()
	case s.withdrawable() && s.successor != nil && s.successor.makesUpFor(s.last):
		return action{step: doWithdraw, reason: reasonMoved}
	}
	return action{step: doNothing}
}

// withdrawable reports whether the key has rows in the feed that a withdrawal would take back.
func (s situation) withdrawable() bool {
	withdrawn := s.last.Withdraws()
	return !s.keepsVersions && !s.running() && !withdrawn && s.last.LastOK().Generation > 0
}

// makesUpFor reports whether this feed has the key's rows, at least as new as those of another feed's load.
func (s situation) makesUpFor(other ledger.Load) bool {
	if !s.needsStore() {
		return false
	}
	if s.refusal != nil {
		return s.last.Stands() && (s.last.Knows(other.ETag) || s.last.Started.After(other.Started))
	}
	load, same := s.predecessor()
	return same && load.Stands()
}
