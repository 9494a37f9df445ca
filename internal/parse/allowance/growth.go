package allowance

import (
	"math"
	"reflect"
)

// Gauge holds the most that some memory has come to, for memory that is reused. It is for one goroutine.
type Gauge struct {
	account *Account
	use     Use
	held    int
}

// Gauge returns one that holds nothing yet.
func (a *Account) Gauge(use Use) Gauge { return Gauge{account: a, use: use} }

// Reach makes the gauge hold at least so many bytes. It costs one comparison if it does.
func (g *Gauge) Reach(bytes int) {
	if bytes > g.held {
		g.raise(bytes)
	}
}

func (g *Gauge) raise(bytes int) {
	if g.account == nil {
		g.held = math.MaxInt
		return
	}
	const longestStep = 64 << 10
	bytes += min(bytes/4, longestStep)
	g.account.Take(g.use, bytes-g.held)
	g.held = bytes
}

// Clear gives back what the gauge holds.
func (g *Gauge) Clear() {
	g.account.Give(g.use, g.held)
	g.held = 0
}

// Grow is slices.Grow for a slice whose memory has all come from Grow.
func Grow[T any](a *Account, use Use, s []T, by int) []T {
	if by <= cap(s)-len(s) {
		return s
	}
	return regrow(a, use, s, by)
}

// Grower is Grow for code that knows nothing of accounts.
func (a *Account) Grower(use Use) func(s []byte, by int) []byte {
	return func(s []byte, by int) []byte { return Grow(a, use, s, by) }
}

func regrow[T any](a *Account, use Use, s []T, by int) []T {
	const doublesUpTo = 64 << 10
	size := int(reflect.TypeFor[T]().Size())
	capacity := max(len(s)+by, cap(s)+max(cap(s)/4, min(cap(s), doublesUpTo/size)))
	a.Take(use, capacity*size)
	defer a.Give(use, cap(s)*size)
	return append(make([]T, 0, capacity), s...)
}
