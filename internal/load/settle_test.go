package load

import (
	"errors"
	"fmt"
	"io"
	"testing"
	"time"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/object"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/sink"
)

func TestSettlement(t *testing.T) {
	unknown := errors.New("unknown")
	tests := []struct {
		name       string
		err        error
		deliveries int
		stopping   bool
		want       Result
	}{
		{"finished work counts while stopping", nil, 1, true, Result{Outcome: Loaded}},
		{"a taken event is left alone while stopping", errFenced, 1, true, Result{Outcome: Fenced}},
		{"unfinished work is handed back", deferral{errBusy, time.Hour}, 1, true, Result{Outcome: HandedBack}},
		{"a deferral sets its own delay", deferral{errBusy, time.Hour}, 1, false, Result{Deferred, time.Hour}},
		{"any other error backs off", unknown, 3, false, Result{Deferred, 4 * time.Second}},
		{"the delay has a ceiling", unknown, 1000, false, Result{Deferred, time.Minute}},
	}
	for _, tt := range tests {
		if got := settlement(Delivery{Count: tt.deliveries}, Loaded, tt.err, tt.stopping); got != tt.want {
			t.Errorf("%s: got %v, want %v", tt.name, got, tt.want)
		}
	}
}

func TestOnlyBadFilesFail(t *testing.T) {
	for _, fault := range []error{&report.Error{Line: 3, Cause: "torn"}, &ledger.SchemaError{Reason: "other units"}, &sink.OversizeError{Row: 1}} {
		if reason, bad := faultOfFile(fmt.Errorf("wrapped: %w", fault)); !bad || reason != fault.Error() {
			t.Errorf("%T gave %q, %t", fault, reason, bad)
		}
	}
	for _, err := range []error{nil, io.ErrUnexpectedEOF, object.ErrChanged, object.ErrRefused} {
		if _, bad := faultOfFile(err); bad {
			t.Errorf("%v was blamed on the file", err)
		}
	}
}

func TestLivingAttemptRetractsItsDeathOnce(t *testing.T) {
	load := ledger.Load{Deaths: 2, Attempts: make([]ledger.Attempt, 3)}
	for _, alive := range []int{0, 0, 2} {
		retractDeath(&load, alive)
	}
	if load.Deaths != 1 {
		t.Errorf("%d deaths are left", load.Deaths)
	}
}

func TestEventTaken(t *testing.T) {
	attempts := []ledger.Attempt{{ID: "1", Event: "x"}, {ID: "2", Event: "y"}, {ID: "3", Event: "x"}}
	tests := []struct {
		name, id, event string
		want            bool
	}{
		{"a later attempt has the same event", "1", "x", true},
		{"later attempts have other events", "2", "y", false},
		{"only an earlier attempt had it", "3", "x", false},
		{"the attempt has dropped off the list", "0", "y", true},
	}
	for _, tt := range tests {
		if got := eventTaken(attempts, tt.id, tt.event); got != tt.want {
			t.Errorf("%s: got %t", tt.name, got)
		}
	}
}
