package load

import (
	"slices"
	"time"

	"arrowfeed/internal/config"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/rescue"
)

// contract says which of a file's columns its feed takes. The zero contract takes all.
type contract struct {
	// columns, unless there are none, are the only ones.
	columns schema.Schema
	// refuses fails a file that has others. Otherwise their values are rescued.
	refuses bool
}

// newContract holds a file to one version of its feed's schema, unless it is the file that set the columns.
func newContract(onNewColumn string, feed ledger.SchemaVersion, file string) contract {
	if onNewColumn == config.AddNewColumns || feed.FirstFile == file {
		return contract{}
	}
	return contract{columns: feed.Columns, refuses: onNewColumn == config.FailNewColumns}
}

func (c contract) takesAll() bool { return len(c.columns) == 0 }

// split returns a file's columns without the new ones, at any depth, and the paths of those.
func (c contract) split(file schema.Schema) (kept schema.Schema, others []string) {
	if c.takesAll() {
		return file, nil
	}
	return within(c.columns, file, "", false)
}

// admit returns the columns that the feed takes, or why the file fails.
func (c contract) admit(file schema.Schema) (schema.Schema, error) {
	kept, others := c.split(file)
	if c.refuses && others != nil {
		return nil, &report.Error{
			Cause: "`on_new_column` is fail, and the file has columns that the feed lacks: " + report.Names(others),
			Cure:  "send the file without them, or set `on_new_column` to add or rescue and replay it",
		}
	}
	return kept, nil
}

// learn returns a feed's schema once it has taken as much of a file as is admitted.
func (c contract) learn(feed ledger.SchemaVersion, file ledger.Shown) (next ledger.SchemaVersion, changed bool, err error) {
	if file.Columns, err = c.admit(file.Columns); err != nil {
		return feed, false, err
	}
	return feed.Learn(file, time.Now())
}

func within(feed, file schema.Schema, parent string, inList bool) (kept schema.Schema, others []string) {
	for n, i := range feed.Match(file.Names()) {
		column := file[n]
		path := rescue.Path(parent, column.Name, inList)
		if i < 0 {
			others = append(others, path)
			continue
		}
		if nestAlike(feed[i], column) {
			var inside []string
			column.Fields, inside = within(feed[i].Fields, column.Fields, path, column.Type.Kind == schema.List)
			others = append(others, inside...)
		}
		kept = append(kept, column)
	}
	return kept, others
}

func nestAlike(a, b schema.Field) bool { return a.Type.IsNested() && a.Type == b.Type }

// withOthersAsText returns a feed's columns and, as undecided text, the file's
// others. Read under these, a value reaches _rescued as it was written.
func withOthersAsText(feed, file schema.Schema) schema.Schema {
	all := slices.Clone(feed)
	for n, i := range feed.Match(file.Names()) {
		switch column := file[n]; {
		case i < 0:
			all = append(all, schema.Field{Name: column.Name, Open: true})
		case nestAlike(feed[i], column):
			all[i].Fields = withOthersAsText(feed[i].Fields, column.Fields)
		}
	}
	return all
}
