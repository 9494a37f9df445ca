package syncing

import (
	"context"
	"encoding/json"
	"errors"
	"os"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/table"
)

type outcome struct {
	Feed  string `json:"feed"`
	Table string `json:"table"`
	table.Result
}

// once goes on to the other tables when one fails.
func (j Job) once(ctx context.Context, syncs []*named) error {
	var errs []error
	outcomes := []outcome{}
	for _, s := range syncs {
		result, err := s.CatchUp(ctx)
		if err != nil {
			errs = append(errs, s.explain(err))
		} else {
			outcomes = append(outcomes, outcome{s.Feed, s.name, result})
		}
	}
	return errors.Join(append(errs, j.print(outcomes))...)
}

func (j Job) print(outcomes []outcome) error {
	if j.JSON {
		return json.NewEncoder(os.Stdout).Encode(outcomes)
	}
	var p render.Page
	for _, o := range outcomes {
		p.Line("%s: added %d rows of %d loads, and removed the rows of %d.", o.Table, o.Rows, o.Loads, o.Removed)
		if o.Expired > 0 {
			p.Line("%sleft out, having expired: %s", render.Indent, o.ExpiredList())
		}
	}
	return p.Print(os.Stdout)
}
