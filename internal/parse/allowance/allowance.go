// Package allowance has the parser ask before it takes memory that grows with its input.
//
// A refusal is a panic with a *Refusal, which package parse turns into an error. No code in
// between can take it for damage and go on, so rows never depend on how much memory there was.
// The amounts are estimates. A nil Account and a zero Gauge allow everything.
package allowance

import (
	"errors"
	"slices"
	"sync"
)

// Source grants memory. It must be safe for concurrent use.
type Source interface {
	// Take may wait. It fails with an *Exceeded if the bytes will never be there.
	Take(bytes int64) error
	Give(bytes int64)
	// Total is all the memory that the process has.
	Total() int64
}

// Exceeded says that a file does not fit even when it is the only one.
type Exceeded struct {
	// Total is what the process has, and Needed what it would have taken to go on.
	Total, Needed int64
}

func (*Exceeded) Error() string { return "the file does not fit in `memory`" }

// Use is what memory is for.
type Use uint8

// The uses. Only Points grow until the file ends.
const (
	Rows Use = iota
	Text
	Columns
	Window
	Points
	Pages
	Directory
	uses
)

// Refusal is a Source's error, with the use that had asked for most.
type Refusal struct {
	Err   error
	Use   Use
	Bytes int64
}

var errClosed = errors.New("the file is closed")

// Account is what one file, or one of its parts, holds. It is safe for concurrent use.
type Account struct {
	source Source
	mu     sync.Mutex
	held   [uses]int64
	closed bool
}

// Open returns nil if there is no source.
func Open(source Source) *Account {
	if source == nil {
		return nil
	}
	return &Account{source: source}
}

// Take asks for bytes that are about to be allocated, and panics if they are refused.
func (a *Account) Take(use Use, bytes int) {
	if a == nil || bytes <= 0 {
		return
	}
	if err := a.source.Take(int64(bytes)); err != nil {
		panic(a.refusal(err, use, int64(bytes)))
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed { // under a goroutine that reads ahead
		a.source.Give(int64(bytes))
		panic(&Refusal{Err: errClosed})
	}
	a.held[use] += int64(bytes)
}

func (a *Account) refusal(err error, use Use, bytes int64) *Refusal {
	a.mu.Lock()
	defer a.mu.Unlock()
	wanted := a.held
	wanted[use] += bytes
	most := slices.Max(wanted[:])
	return &Refusal{Err: err, Use: Use(slices.Index(wanted[:], most)), Bytes: most}
}

// Give returns bytes that have become garbage.
func (a *Account) Give(use Use, bytes int) {
	if a == nil || bytes <= 0 {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	given := min(int64(bytes), a.held[use])
	a.held[use] -= given
	a.source.Give(given)
}

// Close gives everything back.
func (a *Account) Close() {
	if a == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, bytes := range a.held {
		a.source.Give(bytes)
	}
	a.held = [uses]int64{}
	a.closed = true
}

// Scaled shrinks the size of a cache, which suits the usual total, in step with a smaller one.
func (a *Account) Scaled(bytes int) int {
	const usualTotal = 256 << 20
	if a == nil {
		return bytes
	}
	return int(int64(bytes) * min(a.source.Total(), usualTotal) / usualTotal)
}
