package load

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"arrowfeed/internal/config"
	"arrowfeed/internal/parse/allowance"
)

const mebibyte = 1 << 20

func TestDemand(t *testing.T) {
	tests := []struct {
		name                  string
		size                  int64
		loads, cores, threads int
		bytes                 int64
	}{
		{"a small file costs by its size", 1 << 10, 1, 16, 1, 288 << 10},
		{"one thread's cost has a ceiling", 7 << 20, 1, 16, 1, 10 << 20},
		{"a large file takes a few threads", 1 << 40, 1, 16, 4, 40 << 20},
		{"loads share the cores", 1 << 30, 2, 4, 2, 20 << 20},
		{"each load has a thread", 1 << 30, 16, 2, 1, 10 << 20},
	}
	for _, tt := range tests {
		if d := demandOf(tt.size, tt.loads, tt.cores); d.threads != tt.threads || d.bytes != tt.bytes {
			t.Errorf("%s: got %d threads and %d bytes, want %d and %d", tt.name, d.threads, d.bytes, tt.threads, tt.bytes)
		}
	}
}

// roomyBudget admits 112 MiB and lets that grow to 128, on a heap that is never short.
func roomyBudget() *budget {
	b := newBudget(config.Memory{Size: 256 * mebibyte})
	b.heap.memory.Size = 1 << 40
	return b
}

func reserved(t *testing.T, b *budget, mebibytes int64) *grant {
	g, err := b.reserve(t.Context(), demand{threads: 1, bytes: mebibytes * mebibyte}, false)
	if err != nil {
		t.Error(err)
	}
	return g
}

func TestWhoWaitsForMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := roomyBudget()
		first, second := reserved(t, b, 10), reserved(t, b, 10)
		var grown, admitted atomic.Bool
		go func() { grown.Store(first.Take(200*mebibyte) == nil) }()
		synctest.Wait()
		go func() { admitted.Store(reserved(t, b, 10) != nil) }()
		synctest.Wait()
		if grown.Load() || admitted.Load() {
			t.Fatal("a load that needs everything must wait for those that run, and hold up those that do not")
		}
		if _, err := b.reserve(t.Context(), demandOf(1000, 1, 1), false); err != nil {
			t.Fatalf("a small file must pass: %v", err)
		}
		if err := second.Take(200 * mebibyte); !errors.Is(err, errNoRoom) {
			t.Fatalf("two loads must not wait for each other, but got %v", err)
		}
		second.end()
		synctest.Wait()
		if !grown.Load() || admitted.Load() {
			t.Fatal("the first load must now run, and alone")
		}
		first.end()
		synctest.Wait()
		if !admitted.Load() {
			t.Fatal("the queue must go on")
		}
	})
}

func TestEveryLoadIsServedWithinTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := roomyBudget()
		var inUse atomic.Int64
		// A load that is alone may take more than the budget, which is not counted.
		run := func(g *grant, need int64, dice *rand.Rand) error {
			var taken int64
			defer func() { inUse.Add(-min(taken, b.most)) }()
			for ; taken < need; time.Sleep(time.Duration(dice.Int64N(int64(time.Second)))) {
				if err := g.Take(4 * mebibyte); err != nil {
					return err
				}
				if taken += 4 * mebibyte; taken > b.most {
					continue
				}
				if all := inUse.Add(4 * mebibyte); all > b.most+b.lane {
					t.Errorf("%d MiB are in use", all/mebibyte)
				}
			}
			return nil
		}
		var loads sync.WaitGroup
		for i := range 200 {
			loads.Go(func() {
				dice := rand.New(rand.NewPCG(1, uint64(i)))
				need := dice.Int64N(mebibyte << (i % 9))
				for d := demandOf(int64(i)<<13, 1, 1); d.bytes > 0; {
					g, _ := b.reserve(context.Background(), d, i%3 == 0)
					_ = run(g, need, dice)
					d = demand{bytes: g.end()}
				}
			})
		}
		loads.Wait()
		if b.held != 0 || b.laneHeld != 0 || !b.backfill.TryAcquire(b.backfillMost) {
			t.Errorf("%d and %d bytes are still held, or some of the backfills'", b.held, b.laneHeld)
		}
	})
}

func TestALargeFileIsNotHeldBackByAnotherFeedsLargeFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := roomyBudget()
		var started atomic.Int64
		start := func(feed string) {
			loads, only, _ := b.enter(feed)
			d := demandOf(1<<30, loads, 1)
			d.only = only
			go func() {
				if _, err := b.reserve(t.Context(), d, false); err == nil {
					started.Add(1)
				}
			}()
			synctest.Wait()
		}
		for range 15 {
			start("busy")
		}
		before := started.Load()
		start("quiet")
		if before == 15 || started.Load() != before+1 {
			t.Errorf("%d loads had started, and then %d", before, started.Load())
		}
	})
}

func TestOnlyTheRealHeapFailsAFile(t *testing.T) {
	g := reserved(t, newBudget(config.Memory{Size: 1024 * mebibyte}), 10)
	for range 20 {
		if err := g.Take(100 * mebibyte); err != nil {
			t.Fatalf("estimates alone gave %v", err)
		}
	}
	if _, never := errors.AsType[*allowance.Exceeded](g.Take(2048 * mebibyte)); !never {
		t.Error("twice all memory was not refused for good")
	}
}

func TestAModestFileIsNotBlamedForAFullHeap(t *testing.T) {
	b := roomyBudget()
	b.heap.memory.Size = 0
	if err := reserved(t, b, 10).Take(10 * mebibyte); err != nil {
		t.Error(err)
	}
}
