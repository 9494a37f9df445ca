package parse

import (
	"errors"
	"slices"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/shape/added"
)

// place says where some bytes are within their file.
type place struct {
	// path names the part, after those around it; "" for the file itself.
	path                 string
	compression, archive string
	layers               int
	// joined says that rows of other parts may come beside its own.
	joined bool
	// glance says that it is opened only to be compared with other parts.
	glance bool
	// asked says that a setting has chosen it, or a part around it.
	asked bool

	// text is what the bytes are read through, if they are text.
	text *input.Stream

	// These are shared by all the file's parts.
	constants []added.Constant
	budget    *input.Budget
	opened    *int // how often a part has been

	owner  *Reader
	memory *allowance.Account
}

// atClose has something freed when the file or part that is being opened is closed, or fails to open.
func (p place) atClose(release func() error) { p.owner.closers = append(p.owner.closers, release) }

// own opens a file or a part, and returns a reader that frees all that was taken for it.
func own(o Options, open func(Options) (rows, error)) (opened *Reader, err error) {
	r := new(Reader)
	defer func() {
		if opened == nil { // after a panic too
			err = errors.Join(err, r.Close())
		}
	}()
	o.place.owner = r
	o.place.memory = allowance.Open(o.Memory)
	o.place.atClose(func() error { o.place.memory.Close(); return nil })
	if r.rows, err = open(o); err != nil {
		return nil, err
	}
	return r, nil
}

// Close frees what the reader holds. It does not close the underlying reader.
func (r *Reader) Close() (err error) {
	for _, release := range slices.Backward(r.closers) {
		err = errors.Join(err, release())
	}
	r.closers = nil
	return err
}
