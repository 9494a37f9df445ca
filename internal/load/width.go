package load

import (
	"errors"
	"slices"

	"arrowfeed/internal/schema"
	"arrowfeed/internal/sink"
)

// A message has every column of its feed, unless its file lacks more than mostAbsent
// of them or a row would not fit with them. Then it has only the file's own.
const mostAbsent = 500

// mostShowings bounds the passes over a file that stops at one late column after another.
const mostShowings = 8

// errLateColumns says that the file has shown, after its sample, a column of the feed that was left out.
// Its values have to be read by the feed's rules for it, so the file is read again.
var errLateColumns = errors.New("the file has more of the feed's columns than its sample")

// ownColumns is what earlier passes over a file have found.
type ownColumns struct {
	// late has the file's columns, as they were seen after its sample.
	late []schema.Schema
	// tight says that a row did not fit with the feed's other columns.
	tight bool
}

// carried returns the feed's columns that a file's messages have.
func (o ownColumns) carried(feed, sample schema.Schema) schema.Schema {
	own := feed.Among(append(slices.Clip(o.late), sample)...)
	manyAbsent := feed.Width()-own.Width() > mostAbsent
	if (manyAbsent || o.tight) && len(o.late) <= mostShowings {
		return own
	}
	return feed
}

// adopt has the parser give the columns that the messages are to have.
func (r *rows) adopt(feed schema.Schema) error {
	sample := r.parser.Schema()
	r.feed = feed
	r.carried = r.own.carried(feed, sample)
	r.leavesOut = r.carried.Width() < feed.Width()
	r.padded = !r.leavesOut && feed.Among(sample).Width() < feed.Width()
	if r.contract.takesAll() {
		return r.parser.Adopt(r.carried)
	}
	return r.parser.Adopt(withOthersAsText(r.carried, sample))
}

func (r *rows) showsLeftOut() bool {
	return r.feed.Among(r.carried, r.parser.Schema()).Width() > r.carried.Width()
}

// anotherPass reports whether other columns may get the file past an error, and returns what to choose them by.
func (r *rows) anotherPass(cause error) (_ ownColumns, helps bool) {
	own := r.own
	if _, oversize := errors.AsType[*sink.OversizeError](cause); oversize && r.padded && !own.tight {
		own.tight = true
		return own, true
	}
	if !errors.Is(cause, errLateColumns) {
		return own, false
	}
	own.late = append(own.late, r.parser.Schema())
	for r.end == nil { // so that one more pass is enough
		_, r.end = r.parser.Next()
	}
	own.late = append(own.late, r.parser.Schema())
	return own, true
}
