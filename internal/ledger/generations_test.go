package ledger

import (
	"slices"
	"strings"
	"testing"
	"time"

	"arrowfeed/feed/wire"
)

func day(n int) time.Time { return time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC) }

// story makes a load of each word, and has generation n finish on day n.
func story(words string) (loads Loads) {
	for word := range strings.FieldsSeq(words) {
		load := Load{Generation: len(loads) + 1, State: wire.EndOK, Follows: loads.Last().LastOK()}
		load.Finished = day(load.Generation)
		switch word {
		case "grown":
			load.Continues = true
		case "kept":
			load.Follows = Predecessor{}
		case "purged":
			load.Purged = true
		case wire.EndFailed, Running:
			load.State = word
		}
		loads = append(loads, load)
	}
	return loads
}

func generations(loads Loads) (numbers []int) {
	for _, load := range loads {
		numbers = append(numbers, load.Generation)
	}
	return numbers
}

func TestWhichLoadsStand(t *testing.T) {
	tests := []struct {
		name, story string
		// outdated is as of day 5.
		current, outdated []int
	}{
		{"no loads", "", nil, nil},
		{"a correction replaces", "ok ok", []int{2}, []int{1}},
		{"growth adds", "ok grown grown", []int{1, 2, 3}, nil},
		{"a correction replaces all that grew", "ok grown grown ok", []int{4}, []int{1, 2, 3}},
		{"a failure replaces nothing", "ok failed", []int{1}, []int{2}},
		{"an unfinished load replaces nothing", "ok running", []int{1}, nil},
		{"a correction reaches past a failure", "ok failed ok", []int{3}, []int{1, 2}},
		{"kept versions stand side by side", "kept kept", []int{1, 2}, nil},
		{"a replay replaces only its own version", "kept kept ok", []int{1, 3}, []int{2}},
		{"a purged load is not due again", "purged ok ok", []int{3}, []int{2}},
		{"age counts from the replacement", "ok grown grown grown ok", []int{5}, nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			loads := story(tt.story)
			if got := generations(loads.Current()); !slices.Equal(got, tt.current) {
				t.Errorf("current: got %v, want %v", got, tt.current)
			}
			if got := generations(loads.Outdated(day(5))); !slices.Equal(got, tt.outdated) {
				t.Errorf("outdated: got %v, want %v", got, tt.outdated)
			}
		})
	}
}

func TestRecordsMayComeInAnyOrder(t *testing.T) {
	var loads Loads
	for _, load := range []Load{{Generation: 3, State: Running}, {Generation: 1}, {Generation: 2}, {Generation: 3, State: wire.EndOK}} {
		loads = loads.with(load)
	}
	if !slices.Equal(generations(loads), []int{1, 2, 3}) || loads.Last().State != wire.EndOK {
		t.Errorf("got %+v", loads)
	}
}

func TestEndRevisionIsThatOfTheFirstEnding(t *testing.T) {
	tests := []struct {
		name string
		load Load
		want uint64
	}{
		{"no load", Load{}, 0},
		{"a running load", Load{Generation: 1, State: Running}, 0},
		{"a load that has just ended", Load{Generation: 1, State: wire.EndOK}, 9},
		{"a load that is stored again", Load{Generation: 1, State: wire.EndOK, Ending: Ending{EndRevision: 4}}, 4},
	}
	for _, tt := range tests {
		if got := tt.load.storedAt("key", 9).EndRevision; got != tt.want {
			t.Errorf("%s: got %d, want %d", tt.name, got, tt.want)
		}
	}
}
