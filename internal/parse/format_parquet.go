package parse

import (
	"cmp"
	"io"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/parse/format/parquet"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/parse/shape/table"
	"arrowfeed/internal/parse/shape/typed"
	"arrowfeed/internal/schema"
)

// parquetRows is the rows of a Parquet file. Where other formats count lines, it counts rows.
type parquetRows struct {
	options Options
	file    *parquet.Reader
	table   *typed.Table
	// last is the rows read last, and the sample until that is out.
	last      typed.Rows
	sampleOut bool
	whole     bool
	origins   []table.Origin
	err       error
	// room is for the columns that only the feed has, and for misfits.
	room allowance.Gauge
}

func openParquet(content io.Reader, o Options) (rows, error) {
	const small = 2 << 20
	limits := o.Settings.WithDefaults()
	source, err := atRandom(content, o, small, limits.MaxArchiveBytes)
	if err != nil {
		return nil, err
	}
	rules, err := infer.NewRules(o.Settings, o.place.memory)
	if err != nil {
		return nil, err
	}
	options := parquet.Options{Limits: limits, Memory: o.place.memory, Budget: o.place.budget}
	if len(o.Settings.Missing) > 0 {
		options.IsMissing = typed.Missing(rules)
	}
	file, err := parquet.Open(source, options)
	if err != nil {
		return nil, err
	}
	o.place.atClose(file.Close)
	if o.Settings.Readings != nil {
		return openParquetReadings(file, o)
	}
	r := &parquetRows{options: o, file: file, room: o.place.memory.Gauge(allowance.Rows)}
	if err := r.start(rules); err != nil {
		return nil, err
	}
	return finish(r, o)
}

func (r *parquetRows) start(rules *infer.Rules) (err error) {
	columns := r.file.Schema()
	members := make([]cells.Member, len(columns))
	for i := range columns {
		members[i].Name = columns[i].Source()
	}
	required := requiredColumns{declared: r.options.Settings.Columns}
	if err := required.check(members); err != nil {
		return err
	}
	if err := r.read(parquet.SampleRows); err != nil {
		return err
	}
	r.whole = r.file.Done()
	rules.Whole = r.whole
	r.table, err = typed.New(columns, r.last, r.options.Settings, rules)
	return err
}

func (r *parquetRows) read(most int) error {
	batch, err := r.file.Read(most)
	r.last = typed.Rows{Len: batch.Rows, Columns: batch.Columns, Misfits: batch.Misfits}
	return err
}

func (r *parquetRows) Next() (batch arrow.Record, err error) {
	if r.err == nil {
		batch, r.err = r.next()
	}
	if r.err != nil {
		return nil, r.err
	}
	first := r.table.Report().Rows - batch.NumRows() + 1
	r.origins = r.origins[:0]
	for i := int64(0); r.options.Origins && i < batch.NumRows(); i++ {
		r.origins = append(r.origins, table.Origin{Line: first + i})
	}
	return batch, nil
}

func (r *parquetRows) next() (arrow.Record, error) {
	if r.Done() {
		return nil, io.EOF
	}
	if r.sampleOut {
		if err := r.read(r.batchRows()); err != nil {
			return nil, err
		}
	}
	r.sampleOut = true
	absent := len(r.Schema()) - len(r.last.Columns)
	r.room.Reach(9*max(absent, 0)*r.last.Len + column.MisfitBytes*len(r.last.Misfits))
	return r.table.Batch(r.last)
}

// batchRows is how many rows like the last ones make a batch.
func (r *parquetRows) batchRows() int {
	const perColumn, most = 64 << 10, 16 << 20 // over which to spread the cost of pages that wait on disk
	target := r.options.batchBytes(len(r.Schema()))
	if r.file.OnDisk() {
		target = max(target, min(perColumn*len(r.Schema()), most))
	}
	return max(1, target/r.last.BytesPerRow())
}

func (r *parquetRows) Done() bool {
	atEnd := r.file.Done() || r.options.SampleOnly
	return atEnd && (r.sampleOut || r.last.Len == 0) && cmp.Or(r.err, io.EOF) == io.EOF
}

func (r *parquetRows) Schema() schema.Schema { return r.table.Schema() }

func (r *parquetRows) Layout() schema.Layout { return schema.Layout{} }

func (r *parquetRows) Whole() bool { return r.whole }

func (r *parquetRows) Report() report.Report { return r.table.Report() }

func (r *parquetRows) Origins() []table.Origin { return r.origins }

// KeepCells has nothing to keep, since the values were never text.
func (r *parquetRows) KeepCells(int) {}

func (r *parquetRows) Adopt(feed schema.Schema) error {
	r.options.place.memory.Take(allowance.Columns, column.ColumnBytes*max(len(feed)-len(r.Schema()), 0))
	r.table.Adopt(feed)
	return nil
}

func (r *parquetRows) Outline() Outline {
	columns := r.file.Schema()
	o := Outline{Width: len(columns), NoRows: r.whole && r.last.Len == 0}
	for _, field := range columns {
		if field.Source() != "" {
			o.Names = append(o.Names, field.Source())
		}
	}
	return o
}

func (r *parquetRows) Describe() Description {
	at := r.options.place
	return Description{Format: "parquet", Compression: at.compression, Archive: at.archive, Reasons: map[string]string{}}
}

func (r *parquetRows) Columns() []table.Described {
	described := []table.Described{}
	for _, field := range r.Schema() {
		described = append(described, table.Described{Name: field.Name, Type: field.TypeName(), Unit: field.UnitOrSign(), SourceName: field.SourceName})
	}
	return described
}

func (r *parquetRows) Pinned() settings.Parser {
	s := r.options.Settings
	s.Format = "parquet"
	return s
}
