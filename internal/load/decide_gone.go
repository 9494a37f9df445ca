package load

import "slices"

const reasonDeleted = "the object was deleted"

// whenDeleted looks again after a withdrawal, because the event of an upload meanwhile may have been taken for a repeat.
func (s situation) whenDeleted() action {
	switch {
	case s.running():
		return s.supersede()
	case s.withdrawable():
		return action{step: doWithdraw, reason: reasonDeleted, again: true}
	}
	return action{step: doNothing}
}

// holdsForgotten reports whether S3 has content that was erased here, and must not come back.
func (s situation) holdsForgotten() bool {
	forgotten := slices.Concat(s.last.Forgotten, s.forgottenElsewhere)
	erasedVersion := s.held.Version != "" && s.recalled[contentOf(s.held)].Erased
	return erasedVersion || slices.Contains(forgotten, s.held.ETag) && !s.running()
}
