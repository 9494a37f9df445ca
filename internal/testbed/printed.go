package testbed

import (
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
)

// stretch is consecutive rows of a Table that come from one load.
type stretch struct {
	generation        string
	first, rows, salt int
}

// ExpectReadAgrees fails the test unless `worker read` prints just the rows that a subscriber keeps of these
// loads of Tables, in the same order. It holds one batch at a time, and waits for as long as that takes.
func (b *Bed) ExpectReadAgrees(loads map[string][]*Load) {
	b.T.Helper()
	var notices strings.Builder
	read := exec.CommandContext(b.T.Context(), b.Binary, "read", "--config", b.File, "--format", "arrow", "--with-source")
	read.Env = append(os.Environ(), Environment("operator")...)
	read.Stderr = &notices
	output, err := read.StdoutPipe()
	Must(b.T, err)
	Must(b.T, read.Start())
	printed, misprint := stretchesIn(output)
	_, _ = io.Copy(io.Discard, output) // or it could not exit
	if err := read.Wait(); err != nil || misprint != nil {
		b.T.Fatalf("worker read: exit: %v; output: %v\n%s", err, misprint, &notices)
	}
	for source := range loads {
		Equal(b.T, "what worker read prints of "+source, printed[source], stretchesOf(Kept(loads[source])))
		delete(printed, source)
	}
	Equal(b.T, "other objects that worker read prints", slices.Sorted(maps.Keys(printed)), nil)
}

func stretchesOf(loads []*Load) (stretches []stretch) {
	for _, load := range loads {
		if load.Rows > 0 {
			stretches = append(stretches, stretch{load.Header("Generation"), load.First, load.Rows, load.Salt})
		}
	}
	return stretches
}

func stretchesIn(output io.Reader) (map[string][]stretch, error) {
	batches, err := ipc.NewReader(output)
	if err != nil {
		return nil, err
	}
	bySource := map[string][]stretch{}
	for batches.Next() {
		if err := addRows(bySource, batches.Record()); err != nil {
			return nil, err
		}
	}
	return bySource, batches.Err()
}

func addRows(bySource map[string][]stretch, batch arrow.Record) error {
	integer := func(column, row int) int { return int(batch.Column(column).(*array.Int64).Value(row)) }
	for i := range int(batch.NumRows()) {
		source, generation, place := batch.Column(0).ValueStr(i), strconv.Itoa(integer(1, i)), integer(2, i)
		n, check, note := integer(3, i), integer(4, i), batch.Column(5).ValueStr(i)
		if place != n+1 || note != noteOf(n) {
			return fmt.Errorf("row %d of %s is %d, %d, %q", place, source, n, check, note)
		}
		row := stretch{generation, n, 1, saltOf(n, check)}
		stretches := bySource[source]
		if last := len(stretches) - 1; last >= 0 && stretches[last].leadsTo(row) {
			stretches[last].rows++
		} else {
			bySource[strings.Clone(source)] = append(stretches, row) // the text is part of the batch
		}
	}
	return nil
}

func (s stretch) leadsTo(next stretch) bool {
	return next.generation == s.generation && next.salt == s.salt && next.first == s.first+s.rows
}
