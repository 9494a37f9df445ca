// Package preview shows how the start of a file is read.
package preview

import (
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/shape/table"
	"arrowfeed/internal/schema/celltext"
)

// View is what a preview shows.
type View struct {
	parse.Description
	Columns []table.Described `json:"columns"`
	Rows    []Row             `json:"rows"`
	// RowsRead is how many rows the preview went through, and Complete whether the file ended well after them.
	RowsRead int64           `json:"rows_read"`
	Complete bool            `json:"complete"`
	Notices  []report.Notice `json:"notices"`
	Error    string          `json:"error,omitempty"`
}

// Row is a converted row.
type Row struct {
	Line int64 `json:"line"`
	// Written is a reading's timestamp as the file has it.
	Written string          `json:"timestamp_written,omitempty"`
	Values  json.RawMessage `json:"values"`
	cells   []string
}

// Read goes through a file's sample. It returns a view beside an error if the file fails after its columns are known.
func Read(src io.Reader, options parse.Options, rows int) (view *View, err error) {
	options.Origins = true
	options.SampleOnly = true
	r, err := parse.Open(src, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	view = &View{Rows: []Row{}}
	err = view.readRows(r, rows)
	if err != nil {
		view.Error = err.Error()
	}
	summary := r.Report()
	view.Description = r.Describe()
	view.Columns = r.Columns()
	view.Complete = r.Whole() && r.Done()
	view.RowsRead = summary.Rows
	view.Notices = summary.Notices
	return view, err
}

// readRows keeps the first rows, and goes on to the end, since a sample can make many batches.
func (v *View) readRows(r *parse.Reader, most int) error {
	for {
		batch, err := r.Next()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		wanted := min(most-len(v.Rows), int(batch.NumRows()))
		v.addRows(batch, r.Origins()[:wanted])
	}
}

func (v *View) addRows(batch arrow.Record, origins []table.Origin) {
	object := celltext.Objects(batch.Schema().Fields(), batch.Columns())
	cells := render.Cells(batch)
	for i, origin := range origins {
		v.Rows = append(v.Rows, Row{Line: origin.Line, Written: origin.Written, Values: object(nil, i), cells: slices.Clone(cells(i))})
	}
}

// WriteJSON prints the view as one object.
func (v *View) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}
