package load

import (
	"errors"

	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/object"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/sink"
)

var (
	errAgain    = errors.New("the ledger or the object has changed")
	errRestless = errors.New("the object or its ledger record changes at every look; if no one is writing it, check that the store's ETags are stable")
	errBusy     = errors.New("another event is loading the object")
	errFenced   = errors.New("another worker has taken the event")
)

// isRefusal reports whether S3 does not give an object, for now or for good.
func isRefusal(err error) bool {
	return errors.Is(err, object.ErrNotFound) || errors.Is(err, object.ErrRefused) || isUnavailable(err)
}

func isUnavailable(err error) bool {
	_, unavailable := errors.AsType[*object.UnavailableError](err)
	return unavailable
}

// isOutage reports whether an object is unavailable along with the rest of its bucket.
func isOutage(err error) bool {
	unavailable, ok := errors.AsType[*object.UnavailableError](err)
	return ok && unavailable.Alone == 0
}

// isStale reports whether an attempt failed because the object or the size limit is not what it was at the start.
func isStale(err error) bool {
	return errors.Is(err, object.ErrChanged) || errors.Is(err, object.ErrNotFound) || errors.Is(err, jet.ErrTooLarge)
}

// faultOfFile words an error that the same file would cause again.
func faultOfFile(err error) (reason string, bad bool) {
	if unparsed, ok := errors.AsType[*report.Error](err); ok {
		return unparsed.Error(), true
	}
	if unmerged, ok := errors.AsType[*ledger.SchemaError](err); ok {
		return unmerged.Error(), true
	}
	if oversize, ok := errors.AsType[*sink.OversizeError](err); ok {
		return oversize.Error(), true
	}
	return "", false
}
