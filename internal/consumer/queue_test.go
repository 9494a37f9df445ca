package consumer

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"

	"arrowfeed/internal/load"
	"arrowfeed/internal/testbed"
)

func TestWhoGetsASlot(t *testing.T) {
	// A letter is an event of that feed, a capital is a redelivery, and a dot ends the oldest that runs.
	for name, test := range map[string]struct {
		slots          int
		several        bool
		steps, started string
	}{
		"one feed has all slots":              {3, false, "aaaa", "aaa"},
		"a burst leaves the last slot":        {3, true, "aaaab", "aab"},
		"slots are evened out":                {5, true, "aaaaaaabbb....", "aaaabbaa"},
		"feeds take turns at one slot":        {1, true, "aaabb....", "ababa"},
		"redeliveries leave the last slot":    {3, false, "AAAAa", "AAa"},
		"a redelivery leaves it to any feed":  {3, true, "aaAb", "aab"},
		"an idle feed's redelivery has it":    {3, true, "aaB", "aaB"},
		"redeliveries get turns at one slot":  {1, false, "aaaA..", "aAa"},
		"fresh events get turns at one slot":  {1, false, "AAAa..", "AaA"},
		"the last slot returns to a lone one": {2, false, "Aaaa.", "Aaa"},
	} {
		t.Run(name, func(t *testing.T) {
			q := newQueue(test.slots, test.several, 1<<20, time.Minute)
			var running []*task
			var started []byte
			for i, step := range test.steps {
				if step == '.' {
					q.finish(running[0])
					running = running[1:]
				} else {
					lane := laneKey{feed: strings.ToLower(string(step)), again: unicode.IsUpper(step)}
					q.add(&task{delivery: load.Delivery{Event: fmt.Sprint(i), Body: []byte{byte(step)}}, lane: lane})
				}
				for next := q.next(); next != nil; next = q.next() {
					running = append(running, next)
					started = append(started, next.delivery.Body...)
				}
			}
			testbed.Equal(t, "started", string(started), test.started)
		})
	}
}

func TestLookingAheadIsBounded(t *testing.T) {
	const body = 1000 - taskOverhead
	for name, test := range map[string]struct {
		queue *queue
		held  int
	}{
		"by memory":     {newQueue(1, true, 500_000, time.Minute), 500},
		"by heartbeats": {newQueue(1, true, 1<<30, 100*time.Millisecond), 1000},
		"with one feed": {newQueue(1, false, 1<<30, time.Minute), 0},
	} {
		t.Run(name, func(t *testing.T) {
			q := test.queue
			for q.ahead() > 0 {
				q.add(&task{delivery: load.Delivery{Event: fmt.Sprint(len(q.held)), Body: make([]byte, body)}})
			}
			testbed.Equal(t, "held", len(q.held), test.held)
			testbed.Equal(t, "handed back", len(q.shed(2))+len(q.shed(1)), test.held)
			testbed.Equal(t, "bytes and lanes left", q.bytes+len(q.lanes), 0)
		})
	}
}
