package offline

import (
	"errors"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/parse"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/conform"
)

// errStartAgain ends a pass whose output must be written again under a newer schema.
var errStartAgain = errors.New("the schema changed")

// restarts is what earlier passes over a file have learned.
type restarts struct {
	count int
	// latest is the schema that the file had at the batch numbered reached.
	latest  schema.Schema
	reached int
}

// conform brings a batch that an earlier pass went beyond to the latest schema.
func (s *restarts) conform(batch arrow.Record, number int) (arrow.Record, error) {
	if number > s.reached {
		return batch, nil
	}
	return conform.Record(batch, s.latest)
}

// atOnce reports whether to start again now, and not to read on for further changes first.
func (s *restarts) atOnce(metered *meter) bool {
	const mostEarlyRestarts = 4
	return s.count < mostEarlyRestarts && metered.isEarly()
}

// writeUntilChange returns errStartAgain if the schema changes.
func (j *Job) writeUntilChange(r *parse.Reader, metered *meter) error {
	runs := &runs{format: j.Format, out: j.out}
	var number int
	var changed bool
	err := each(r, func(batch arrow.Record) error {
		number++
		batch, err := j.restarts.conform(batch, number)
		if err != nil {
			return err
		}
		changed = changed || runs.endsAt(batch)
		if !changed {
			return runs.write(batch)
		}
		j.restarts.latest = r.Schema()
		j.restarts.reached = number
		if j.restarts.atOnce(metered) {
			return errStartAgain
		}
		return nil
	})
	if err != nil && !errors.Is(err, errStartAgain) {
		return err
	}
	if changed {
		j.restarts.count++
		return errStartAgain
	}
	return runs.finish(r.Schema())
}
