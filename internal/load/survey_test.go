package load

import (
	"errors"
	"iter"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"arrowfeed/internal/parse"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/sink/stored"
)

var unsurveyed = schema.Schema{{Name: "v", Open: true, Unsurveyed: true}}

// storedLoad has a batch for each text, and then ends with an error unless that is nil.
func storedLoad(t *testing.T, texts []string, end error) iter.Seq2[arrow.Record, error] {
	return func(yield func(arrow.Record, error) bool) {
		for _, text := range texts {
			batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, unsurveyed.Arrow(), strings.NewReader(`[{"v":"`+text+`"}]`))
			if err != nil {
				t.Fatal(err)
			}
			if !yield(batch, nil) {
				return
			}
		}
		if end != nil {
			yield(nil, end)
		}
	}
}

func TestSurvey(t *testing.T) {
	const plenty = 1 << 20
	tests := []struct {
		name     string
		texts    []string
		end      error
		budget   int64
		err      error
		open     bool
		readings int
	}{
		{name: "marks and bounds leave every type open", texts: []string{"NA", "<0.05"}, budget: plenty, open: true},
		{name: "two readings stay, whatever the settings are today", texts: []string{"01/02/2026", "03/04/2026"}, budget: plenty, open: true, readings: 2},
		{name: "one reading was never in doubt", texts: []string{"1", "-"}, budget: plenty},
		{name: "a mixture ends the survey", texts: []string{"1.10", "2.0.1"}, end: stored.ErrCut, budget: plenty},
		{name: "expired rows say nothing", end: stored.ErrExpired, budget: plenty, open: true},
		{name: "rows that cannot be read", texts: []string{"NA"}, end: stored.ErrCut, budget: plenty, err: stored.ErrCut},
		{name: "too many rows", texts: []string{"NA", "NA"}, budget: 1, err: errOverBudget},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			surveyor, err := parse.NewSurveyor(settings.Parser{DateOrder: "dmy"})
			if err != nil {
				t.Fatal(err)
			}
			s := survey{surveyor: surveyor, columns: unsurveyed, bytesLeft: tt.budget}
			err = s.read(storedLoad(t, tt.texts, tt.end))
			if !errors.Is(err, tt.err) {
				t.Fatalf("got %v, want %v", err, tt.err)
			}
			if err != nil {
				s.columns = nil
			}
			got := concluded(unsurveyed, s.columns)[0]
			if got.Unsurveyed || got.Open != tt.open || len(got.Possible) != tt.readings {
				t.Errorf("got %+v", got)
			}
		})
	}
}
