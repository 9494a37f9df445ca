package parse

import (
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/parse/parts"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/parse/shape/added"
	"arrowfeed/internal/parse/shape/table"
	"arrowfeed/internal/schema"
)

// added lists the columns that the rows here get from the key, the settings and the part's name.
func (p place) added() []added.Constant {
	if !p.joined {
		return p.constants
	}
	return append([]added.Constant{{Name: schema.Part, Value: p.path}}, p.constants...)
}

func (p place) addedNames() (names []string) {
	for _, constant := range p.added() {
		names = append(names, constant.Name)
	}
	return names
}

// finish is the last step for a table of any format, which has no parts of its own.
func finish(table rows, o Options) (rows, error) {
	if wanted := parts.Wanted(o.Settings.Part); !wanted.TakesWhole() {
		return nil, wanted.Missing("it is one table")
	}
	constants := o.place.added()
	if constants == nil || len(table.Schema()) == 0 {
		return table, nil
	}
	s := o.Settings
	s.Columns = append(slices.Clip(s.Columns), settings.Column{Name: schema.Part, Type: "string"})
	columns, err := added.New(constants, table.Schema(), s)
	if columns == nil || err != nil {
		return table, err
	}
	return &withConstants{rows: table, columns: columns}, nil
}

// withConstants is a table's rows with the added columns.
type withConstants struct {
	rows
	columns *added.Columns
}

func (w *withConstants) Schema() schema.Schema { return w.columns.Schema(w.rows.Schema()) }

func (w *withConstants) Columns() []table.Described { return w.columns.Describe(w.rows.Columns()) }

func (w *withConstants) Adopt(feed schema.Schema) error {
	others, err := w.columns.Adopt(feed)
	if err != nil {
		return err
	}
	return w.rows.Adopt(others)
}

func (w *withConstants) Next() (arrow.Record, error) {
	batch, err := w.rows.Next()
	if err != nil {
		return nil, err
	}
	return w.columns.AddTo(batch)
}

func (w *withConstants) Report() report.Report {
	summary := w.rows.Report()
	summary.Notices = append(summary.Notices, w.columns.Notices()...)
	if w.columns.Rescuing() {
		summary.Rescued = summary.Rows
	}
	return summary
}
