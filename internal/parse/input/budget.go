package input

import (
	"fmt"
	"io"
	"sync/atomic"

	"arrowfeed/internal/parse/report"
)

// FreeExpansion is how much any compressed file may give before the limit on its ratio applies.
const FreeExpansion = 256 << 20

// mostLayers is how many times a file may be compressed or archived, one inside another.
const mostLayers = 6

// Budget bounds what one file may expand to, over all its layers and members.
type Budget struct {
	maxExpansion int64
	in, out      atomic.Int64
}

// NewBudget returns the budget of a file, and the reader to read the file through.
func NewBudget(file io.Reader, maxExpansion int) (*Budget, io.Reader) {
	b := &Budget{maxExpansion: int64(maxExpansion)}
	return b, budgeted{file, b}
}

type budgeted struct {
	src    io.Reader
	budget *Budget
}

func (r budgeted) Read(p []byte) (int, error) {
	n, err := r.src.Read(p)
	r.budget.Earn(int64(n))
	return n, err
}

// Earn counts bytes of the file that have been read some other way.
func (b *Budget) Earn(bytes int64) { b.in.Add(bytes) }

// Earned is how many bytes of the file have been read.
func (b *Budget) Earned() int64 { return b.in.Load() }

// Spend counts bytes that something has expanded to, and fails once they are too many.
func (b *Budget) Spend(what string, bytes int64) error {
	out := b.out.Add(bytes)
	if out <= FreeExpansion || out/b.maxExpansion <= b.in.Load() {
		return nil
	}
	return &report.Error{
		Cause: fmt.Sprintf("the %s expands more than %d times, to %d bytes so far", what, b.maxExpansion, out),
		Cure:  "raise `max_expansion` if the file is genuine",
		Scope: report.WholeFile,
	}
}

// Deeper counts one more layer around some bytes.
func Deeper(layers int) (int, error) {
	if layers < mostLayers {
		return layers + 1, nil
	}
	return 0, &report.Error{
		Cause: fmt.Sprintf("the file is compressed or archived more than %d times over", mostLayers),
		Cure:  "upload the data in it with fewer layers",
		Scope: report.WholeFile,
	}
}
