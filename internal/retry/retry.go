// Package retry retries calls to a service that is down, and keeps track of
// what is being waited for.
package retry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	firstPause   = 25 * time.Millisecond
	longestPause = time.Second
	logEvery     = 15 * time.Second
)

// ErrGaveUp means that an outage has lasted longer than a Waiter's Patience. Its text starts a sentence about the task.
var ErrGaveUp = errors.New("cannot")

// Waiter waits out outages. The zero Waiter waits silently and for ever.
type Waiter struct {
	Log *slog.Logger
	// Patience, when set, is how long a call may keep failing before its error is returned.
	Patience time.Duration

	mu      sync.Mutex
	waiting map[string]int
	logged  map[string]time.Time
}

// Brief returns a Waiter for commands that a person is waiting on.
func Brief() *Waiter { return &Waiter{Patience: 5 * time.Second} }

type final struct{ error }

// Final marks an error that trying again cannot cure. Retry returns it unmarked.
func Final(err error) error {
	if err == nil {
		return nil
	}
	return final{err}
}

// Cause returns an error without the mark of Final.
func Cause(err error) error {
	if stop, ok := errors.AsType[final](err); ok {
		return stop.error
	}
	return err
}

// IsFinal reports whether Retry would stop at a result: success, or an error marked by Final.
func IsFinal(err error) bool {
	_, marked := errors.AsType[final](err)
	return err == nil || marked
}

type observerKey struct{}

// Observe returns a context under which Retry calls waiting when it meets an outage.
func Observe(ctx context.Context, waiting func()) context.Context {
	return context.WithValue(ctx, observerKey{}, waiting)
}

// Retry calls try until it succeeds or returns a Final error, or ctx ends.
// The task says what is being done; it is logged, and must not vary by object.
func (w *Waiter) Retry(ctx context.Context, task string, try func() error) error {
	var began time.Time
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := try()
		switch {
		case IsFinal(err):
			return Cause(err)
		case ctx.Err() != nil:
			return ctx.Err()
		case began.IsZero():
			began = time.Now()
			end := w.begin(ctx, task)
			defer end()
		case w.Patience > 0 && time.Since(began) > w.Patience:
			return fmt.Errorf("%w %s: %w", ErrGaveUp, task, err)
		}
		w.log(task, err)
		if err := Sleep(ctx, pause/2+rand.N(pause/2)); err != nil {
			return err
		}
	}
}

func (w *Waiter) begin(ctx context.Context, task string) (end func()) {
	if waiting, ok := ctx.Value(observerKey{}).(func()); ok {
		waiting()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiting == nil {
		w.waiting = map[string]int{}
		w.logged = map[string]time.Time{}
	}
	w.waiting[task]++
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.waiting[task]--
		if w.waiting[task] == 0 {
			delete(w.waiting, task)
		}
	}
}

func (w *Waiter) log(task string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.Log != nil && time.Since(w.logged[task]) >= logEvery {
		w.logged[task] = time.Now()
		w.Log.Warn("waiting to "+task, "error", err)
	}
}

// Waiting lists the tasks that are being retried now.
func (w *Waiter) Waiting() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(maps.Keys(w.waiting))
}

// Outage names the tasks that are being retried now, or is nil.
func (w *Waiter) Outage() error {
	if tasks := w.Waiting(); len(tasks) > 0 {
		return errors.New("waiting to " + strings.Join(tasks, ", and to "))
	}
	return nil
}

// Sleep pauses, or returns the context's error as soon as it ends.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
