package ledger

import (
	"slices"
	"strings"
	"testing"

	"arrowfeed/feed/wire"
)

// story makes a load of each word.
func story(words string) (loads Loads) {
	for word := range strings.FieldsSeq(words) {
		load := Load{Generation: len(loads) + 1, State: wire.EndOK, Follows: loads.Last().LastOK()}
		switch word {
		case "grown":
			load.Continues = true
		case "kept":
			load.Follows = Predecessor{}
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
		current     []int
	}{
		{"no loads", "", nil},
		{"a correction replaces", "ok ok", []int{2}},
		{"growth adds", "ok grown grown", []int{1, 2, 3}},
		{"a correction replaces all that grew", "ok grown grown ok", []int{4}},
		{"a failure replaces nothing", "ok failed", []int{1}},
		{"an unfinished load replaces nothing", "ok running", []int{1}},
		{"a correction reaches past a failure", "ok failed ok", []int{3}},
		{"kept versions stand side by side", "kept kept", []int{1, 2}},
		{"a replay replaces only its own version", "kept kept ok", []int{1, 3}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			loads := story(tt.story)
			if got := generations(loads.Current()); !slices.Equal(got, tt.current) {
				t.Errorf("current: got %v, want %v", got, tt.current)
			}
		})
	}
}

func TestRecordsMayComeInAnyOrder(t *testing.T) {
	loads := inOrder(Loads{{Generation: 3, State: Running, revision: 1}, {Generation: 1}, {Generation: 2}, {Generation: 3, State: wire.EndOK, revision: 2}})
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
