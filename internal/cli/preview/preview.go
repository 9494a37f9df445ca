// Package preview shows how the start of a file is read.
package preview

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"

	"github.com/goccy/go-yaml"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/parse/shape/table"
	"arrowfeed/internal/schema/celltext"
)

// View is what a preview shows.
type View struct {
	parse.Description
	Columns []table.Described `json:"columns"`
	Rows    []Row             `json:"rows"`
	// RowsRead is how many rows the preview went through, and Complete whether that was all.
	RowsRead int64    `json:"rows_read"`
	Complete bool     `json:"complete"`
	Notices  []string `json:"notices"`
	Error    string   `json:"error,omitempty"`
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
	options.Origins, options.SampleOnly = true, true
	r, err := parse.Open(src, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	view = &View{Rows: []Row{}}
	batch, err := r.Next()
	switch {
	case err == io.EOF:
		err = nil
	case err != nil:
		view.Error = err.Error()
	default:
		object, cells := celltext.Objects(batch.Schema().Fields(), batch.Columns()), render.Cells(batch)
		for i, origin := range r.Origins()[:min(rows, int(batch.NumRows()))] {
			view.Rows = append(view.Rows, Row{origin.Line, origin.Written, object(nil, i), append([]string(nil), cells(i)...)})
		}
	}
	summary := r.Report()
	view.Description, view.Columns, view.Complete = r.Describe(), r.Columns(), r.Whole()
	view.RowsRead, view.Notices = summary.Rows, summary.Notices
	return view, err
}

// WriteJSON prints the view as one object.
func (v *View) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// pinnedBytes is how many bytes of rows EmitConfig goes through, since a declared type no longer widens.
const pinnedBytes = 32 << 20

// EmitConfig prints a `parsers` section with one definition, which leaves nothing to detection.
func EmitConfig(w io.Writer, src io.Reader, options parse.Options, name string) (err error) {
	options.BatchBytes = 1 << 20
	r, err := parse.Open(src, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	for read := 0; read < pinnedBytes && err == nil; read += options.BatchBytes {
		_, err = r.Next()
	}
	if err != nil && err != io.EOF {
		return err
	}
	type file struct {
		Parsers map[string]settings.Parser `yaml:"parsers"`
	}
	return yaml.NewEncoder(w, yaml.IndentSequence(true)).Encode(file{map[string]settings.Parser{cmp.Or(name, "detected"): r.Pinned()}})
}
