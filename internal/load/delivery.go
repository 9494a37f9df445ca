package load

import (
	"errors"
	"time"
)

// Delivery is one delivery of an event.
type Delivery struct {
	// Event is the same for every delivery of an event.
	Event     string
	Body      []byte
	Published time.Time
	Count     int
	// Backfill marks an event from the backfill stream. Only those may force a file to be loaded again.
	Backfill bool
}

// Outcome is what became of a delivery. Of an event's objects, the greatest outcome counts.
type Outcome int

// The outcomes. Those up to DeadLettered settle the event.
const (
	Ignored Outcome = iota
	Duplicate
	Loaded
	DeadLettered
	Deferred   // to be delivered again after a delay
	HandedBack // the worker is stopping
	Fenced     // the event is with another worker, and must be left alone
)

func (o Outcome) String() string {
	return [...]string{"ignored", "duplicate", "loaded", "dead_lettered", "deferred", "handed_back", "fenced"}[o]
}

// Result says how to settle a delivery.
type Result struct {
	Outcome Outcome
	Delay   time.Duration // with Deferred
}

// and combines the results of two objects of one event, or of two feeds.
func (r Result) and(other Result) Result {
	return Result{max(r.Outcome, other.Outcome), max(r.Delay, other.Delay)}
}

// deferral asks for the event to come back later, without holding a slot meanwhile.
type deferral struct {
	cause error
	delay time.Duration
}

func (d deferral) Error() string { return d.cause.Error() }

// settlement is the one place where errors are sorted into ways of settling an event.
func settlement(d Delivery, done Outcome, err error, stopping bool) Result {
	later, deferred := errors.AsType[deferral](err)
	switch {
	case err == nil:
		return Result{Outcome: done}
	case errors.Is(err, errFenced):
		return Result{Outcome: Fenced}
	case stopping:
		return Result{Outcome: HandedBack}
	case deferred:
		return Result{Deferred, later.delay}
	}
	return Result{Deferred, backOff(d.Count, time.Second, time.Minute)}
}

// backOff doubles a delay with each delivery.
func backOff(deliveries int, first, longest time.Duration) time.Duration {
	return min(first<<min(deliveries-1, 16), longest)
}
