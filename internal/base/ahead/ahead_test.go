package ahead

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
)

// Each test runs in a bubble, which fails if a goroutine is left behind.

func explode(*int) bool { panic("boom") }

func raised(run func()) (value any) {
	defer func() { value = recover() }()
	run()
	return nil
}

func TestBuffersComeInOrderUntilTheLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		count := 0
		q := Start(2, func(n *int) bool {
			count++
			*n = count
			return count == 5
		})
		var got []int
		for n := q.Next(); n != nil; n = q.Next() {
			synctest.Wait() // the goroutine must leave this buffer alone
			got = append(got, *n)
		}
		if want := []int{1, 2, 3, 4, 5}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestStopEndsAnEndlessQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := Start(3, func(*int) bool { return false })
		q.Stop()
		q.Stop()
		synctest.Wait()
		for range 2 {
			q.Next() // it may have filled these
		}
		if q.Next() != nil {
			t.Error("a buffer was filled after the stop")
		}
	})
}

func TestAPanicKeepsItsFirstStack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inner := Start(2, explode)
		outer := Start(2, func(*int) bool { return inner.Next() == nil })
		for range 4 { // more often than there are buffers
			if p, ok := raised(func() { outer.Next() }).(*Panic); !ok || p.Value != "boom" {
				t.Fatalf("Next raised %#v", p)
			}
		}
		value := raised(func() { outer.Next() })
		if message := fmt.Sprintf("%v", value); message != "boom" {
			t.Errorf("the message is %q", message)
		}
		var log strings.Builder
		slog.New(slog.NewJSONHandler(&log, nil)).Error("crashed", "panic", value)
		for _, text := range []string{log.String(), value.(error).Error()} {
			if !strings.Contains(text, "boom") || !strings.Contains(text, "ahead.explode") {
				t.Errorf("the value or its stack is missing from %s", text)
			}
		}
	})
}
