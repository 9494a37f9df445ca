package seq

import (
	"cmp"
	"errors"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func shuffled(count int, end error) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for _, n := range rand.New(rand.NewPCG(1, 1)).Perm(count) {
			if !yield(n, nil) {
				return
			}
		}
		if end != nil {
			yield(0, end)
		}
	}
}

func TestSortedGivesEveryValueInOrder(t *testing.T) {
	for _, count := range []int{0, 1, inMemory, 5*inMemory + 1} {
		got, err := Collect(Sorted(t.Context(), shuffled(count, nil), cmp.Compare[int]))
		if err != nil || len(got) != count || !slices.IsSorted(got) {
			t.Errorf("%d values: got %d, and %v", count, len(got), err)
		}
	}
}

func TestSortedYieldsNothingOfASequenceThatFails(t *testing.T) {
	broken := errors.New("broken")
	got, err := Collect(Sorted(t.Context(), shuffled(3*inMemory, broken), cmp.Compare[int]))
	if len(got) > 0 || !errors.Is(err, broken) {
		t.Errorf("got %d values, and %v", len(got), err)
	}
}

func TestSortedNamesAFolderThatItCannotUse(t *testing.T) {
	t.Setenv("TMPDIR", "/dev/null/none")
	_, err := Collect(Sorted(t.Context(), shuffled(9*inMemory, nil), cmp.Compare[int]))
	if err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("got %v", err)
	}
}
