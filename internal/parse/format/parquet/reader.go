// Package parquet reads a Parquet file as Arrow arrays of the product's types.
//
// The format's structures and bit unpacking come from parquet-go. Pages are
// walked here, because its readers allocate what a header declares and hold a
// page of every column in memory. Damage is found wherever a checksum or a
// count shows it; a changed value in a page with no checksum cannot be.
package parquet

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/base/spool"
	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/rescue"
)

const (
	// What all open files may have in memory: as fetched, and as pages and dictionaries.
	fetchedBytes = 16 << 20
	pageBytes    = 24 << 20
	// valueBytes is what the columns of one file may have decoded.
	valueBytes = 16 << 20
)

// SampleRows is how many rows show what a column's declared type leaves open.
const SampleRows = 2048

// Options say how to read a file.
type Options struct {
	Limits settings.Limits
	Budget *input.Budget
	Memory *allowance.Account
	// IsMissing, unless nil, reports whether a value with this text stands for null.
	IsMissing func(text []byte) bool
}

// Reader reads one file. A bad file gives a *report.Error; any other error is the underlying reader's.
type Reader struct {
	options Options
	file    *io.SectionReader
	// nearby serves small chunks, which lie one after another.
	nearby  *spool.Window
	groups  []rowGroup // yet to be started
	columns []*node
	leaves  []*leaf
	// left is how many rows the file has yet to give, and leftInGroup how many the row group has.
	left, leftInGroup int64

	fetched, pages stash
	codecs         codecs
	spares         spares
	indexes        [runValues]int32

	// decoded is for the leaves' values, which come to mostDecoded. rewritten is for those of one page or dictionary.
	decoded, rewritten allowance.Gauge
	mostDecoded        int
}

// Batch is some rows. Its memory is reused by the next Read.
type Batch struct {
	Rows    int
	Columns []arrow.ArrayData
	Misfits []rescue.Misfit
}

// Is reports whether a file starts as Parquet does. A Thrift field follows the magic, where text has a letter or a delimiter.
func Is(head []byte) bool {
	const least = len(magic) + 1
	if len(head) < least {
		return false
	}
	start := string(head[:len(magic)])
	if start == encryptedMagic {
		return slices.Contains(head, 0)
	}
	return start == magic && (head[len(magic)] == 0x15 || slices.Contains(head, 0))
}

// Open reads the footer and the first values of each column.
func Open(file *io.SectionReader, o Options) (opened *Reader, err error) {
	const nearbyBytes, leafBytes = 4 << 20, 4 << 10
	meta, err := readFooter(file, o.Memory)
	if err != nil {
		return nil, err
	}
	o.Memory.Take(allowance.Pages, int(min(nearbyBytes, file.Size())))
	o.Memory.Take(allowance.Columns, leafBytes*len(meta.Schema))
	r := &Reader{options: o, file: file, nearby: spool.NewWindow(file, int(min(nearbyBytes, file.Size())))}
	r.fetched = stash{commons: &forFetched, memory: o.Memory}
	r.pages = stash{commons: &forPages, memory: o.Memory}
	r.codecs.memory = o.Memory
	r.decoded = o.Memory.Gauge(allowance.Rows)
	r.rewritten = o.Memory.Gauge(allowance.Pages)
	defer func() {
		if opened == nil { // after a panic too
			err = errors.Join(err, r.Close())
		}
	}()
	if err := r.plant(meta.Schema); err != nil {
		return nil, err
	}
	if r.left, err = meta.countRows(r.leaves); err != nil {
		return nil, err
	}
	r.groups = slices.DeleteFunc(meta.RowGroups, func(g rowGroup) bool { return g.NumRows == 0 })
	if err := r.chooseTypes(); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Reader) chooseTypes() error {
	groups := r.groups
	if _, err := r.fill(SampleRows); err != nil {
		return err
	}
	for i, l := range r.leaves {
		known := facts{fitsInt64: fitsInt64(groups, i)}
		if l.values.len() == 0 {
			found, err := l.hasValue(groups, i)
			if err != nil {
				return l.blame(err)
			}
			known.blank = !found
		}
		l.target = targetFor(l, known)
	}
	return nil
}

// Schema describes the columns, under names that are unique.
func (r *Reader) Schema() schema.Schema { return fieldsOf(r.columns) }

// Done reports whether every row is out, and every count has proved right.
func (r *Reader) Done() bool { return r.left == 0 }

// OnDisk reports whether pages wait on disk, so that each Read has a high fixed cost.
func (r *Reader) OnDisk() bool { return r.pages.file != nil }

// Read returns up to so many rows. It returns none only when the file is done.
func (r *Reader) Read(most int) (batch Batch, err error) {
	if batch.Rows, err = r.fill(most); err != nil {
		return Batch{}, err
	}
	for _, l := range r.leaves {
		l.take(batch.Rows)
	}
	if batch.Columns, batch.Misfits, err = assembleAll(r.columns, batch.Rows); err != nil {
		return Batch{}, err
	}
	r.left -= int64(batch.Rows)
	r.leftInGroup -= int64(batch.Rows)
	return batch, nil
}

// fill has every column decode some rows, and returns how many they all have.
func (r *Reader) fill(most int) (rows int, err error) {
	for _, l := range r.leaves {
		l.dropTaken()
	}
	if r.Done() {
		return 0, nil
	}
	if r.leftInGroup == 0 {
		if err := r.startGroup(); err != nil {
			return 0, err
		}
	}
	rows = int(min(int64(most), r.leftInGroup))
	for _, l := range r.leaves {
		if err := l.fill(rows); err != nil {
			return 0, l.blame(err)
		}
		rows = min(rows, l.wholeRows())
	}
	return rows, nil
}

func (r *Reader) startGroup() error {
	group := r.groups[0]
	r.groups = r.groups[1:]
	r.leftInGroup = group.NumRows
	for i, l := range r.leaves {
		if err := l.start(&group.Columns[i].Meta, group.NumRows); err != nil {
			return l.blame(err)
		}
	}
	return nil
}

// Close removes any temporary files.
func (r *Reader) Close() error {
	r.codecs.close()
	return errors.Join(r.fetched.close(), r.pages.close())
}

func damaged(format string, args ...any) error {
	return &report.Error{Cause: "the Parquet file is damaged: " + fmt.Sprintf(format, args...), Cure: "write and upload it again", Scope: report.WholeFile}
}

func unsupported(what, cure string) error {
	return &report.Error{Cause: "the Parquet file has " + what, Cure: cure}
}

// readAt fills p, which lies within the file.
func readAt(file io.ReaderAt, p []byte, offset int64) error {
	n, err := file.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case err == nil || err == io.EOF:
		return io.ErrUnexpectedEOF
	}
	return err
}
