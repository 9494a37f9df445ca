// Package preview shows how the start of a file is read.
package preview

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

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
	Parts   []report.Part     `json:"parts,omitempty"`
	Columns []table.Described `json:"columns"`
	Rows    []Row             `json:"rows"`
	// RowsRead is how many rows the preview went through, and Complete whether the file ended well after them.
	RowsRead int64    `json:"rows_read"`
	Complete bool     `json:"complete"`
	Notices  []string `json:"notices"`
	// NoticeLevels has the level of each notice, in the same order.
	NoticeLevels []report.Level `json:"notice_levels"`
	Error        string         `json:"error,omitempty"`
}

// Row is a converted row.
type Row struct {
	Line int64 `json:"line"`
	// Timestamp is a reading's timestamp as the file has it.
	Timestamp string          `json:"timestamp_written,omitempty"`
	Values    json.RawMessage `json:"values"`
	// Written has the text of the cells whose values read otherwise, by column.
	Written map[string]string `json:"written,omitempty"`
	// cells has the values by column, since a later part may add columns.
	cells map[string]string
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
	view = &View{Rows: []Row{}, Notices: []string{}, NoticeLevels: []report.Level{}}
	r.KeepCells(rows)
	err = view.readRows(r, rows)
	if err != nil {
		view.Error = err.Error()
	}
	summary := r.Report()
	view.Description = r.Describe()
	view.Columns = r.Columns()
	view.Complete = r.Whole() && r.Done()
	view.RowsRead = summary.Rows
	view.Parts = summary.Parts
	for _, notice := range summary.Notices {
		view.Notices = append(view.Notices, notice.Text)
		view.NoticeLevels = append(view.NoticeLevels, notice.Level)
	}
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
		v.Rows = append(v.Rows, Row{
			Line:      origin.Line,
			Timestamp: origin.Written,
			Values:    object(nil, i),
			Written:   differing(origin.Cells, batch, i),
			cells:     byColumn(batch, cells(i)),
		})
	}
}

func byColumn(batch arrow.Record, cells []string) map[string]string {
	named := make(map[string]string, len(cells))
	for c, cell := range cells {
		named[batch.ColumnName(c)] = cell
	}
	return named
}

// differing returns the cells that a row's values do not show as they are written.
func differing(cells map[string]string, batch arrow.Record, row int) map[string]string {
	found := map[string]string{}
	for c, column := range batch.Columns() {
		name := batch.ColumnName(c)
		if text, ok := cells[name]; ok && !shows(column, row, text) {
			found[name] = text
		}
	}
	return found
}

// shows overlooks blanks around text, and the .0 of a whole float.
func shows(column arrow.Array, row int, text string) bool {
	if column.IsNull(row) {
		return false
	}
	value := strings.Trim(string(celltext.Text(column)(nil, row)), " \t")
	return value == text || value == text+".0"
}

// WriteJSON prints the view as one object.
func (v *View) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}
