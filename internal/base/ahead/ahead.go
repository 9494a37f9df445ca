// Package ahead lets a goroutine work ahead of its caller, in a few buffers
// that go back and forth between them.
//
// A panic of that goroutine is raised again in the caller, so whatever guards
// the caller guards both. It is lost if the caller stops before it gets that far.
package ahead

import "sync"

// Queue hands out buffers in the order in which they were filled.
type Queue[T any] struct {
	full, free chan *T
	held       *T // by the caller
	stop       func()
	panicked   *Panic // set before full is closed
}

// Start has a goroutine call fill until that reports the last buffer. There are
// so many buffers in all: each is zero at first, and then as the caller left it.
func Start[T any](buffers int, fill func(*T) (last bool)) *Queue[T] {
	stopped := make(chan struct{})
	q := &Queue[T]{
		full: make(chan *T, buffers),
		free: make(chan *T, buffers),
		held: new(T),
		stop: sync.OnceFunc(func() { close(stopped) }),
	}
	for range buffers - 1 {
		q.free <- new(T)
	}
	go func() {
		defer close(q.full)
		q.panicked = catch(func() { q.work(fill, stopped) })
	}()
	return q
}

func (q *Queue[T]) work(fill func(*T) bool, stopped <-chan struct{}) {
	for last := false; !last; {
		select {
		case <-stopped:
			return
		case buffer := <-q.free:
			last = fill(buffer)
			q.full <- buffer
		}
	}
}

// Next takes back the buffer that it last returned, and waits for another. It
// returns nil once the goroutine has ended, or panics with a *Panic if fill did.
func (q *Queue[T]) Next() *T {
	if q.held != nil {
		q.free <- q.held
	}
	q.held = <-q.full
	if q.held == nil && q.panicked != nil {
		panic(q.panicked)
	}
	return q.held
}

// Stop ends the goroutine, without waiting for it. Any goroutine may call it, and more than once.
func (q *Queue[T]) Stop() { q.stop() }
