package parse

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/format/json"
	"arrowfeed/internal/parse/format/parquet"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/celltext"
)

// openParquetReadings reads the rows as lines of JSON, since readings are made of cells.
func openParquetReadings(file *parquet.Reader, o Options) (rows, error) {
	lines := &parquetLines{file: file, fields: file.Schema().Arrow().Fields(), room: o.place.memory.Gauge(allowance.Text)}
	stream, err := input.Decode(bufio.NewReader(lines), "", o.place.memory)
	if err != nil {
		return nil, err
	}
	s := o.Settings
	s.RecordsPath = settings.Literals{}
	source, err := json.NewSource(stream, s, schema.Memory{}, o.tuning.Sizes)
	if err != nil {
		return nil, err
	}
	return shape(&format{name: "parquet", source: source}, o)
}

// parquetLines has a line of JSON for each row.
type parquetLines struct {
	file   *parquet.Reader
	fields []arrow.Field
	rows   int64
	unread bytes.Buffer
	err    error
	room   allowance.Gauge
}

func (l *parquetLines) Read(p []byte) (int, error) {
	if l.unread.Len() == 0 && l.err == nil {
		l.err = l.write()
	}
	if l.err != nil {
		return 0, l.err
	}
	return l.unread.Read(p)
}

func (l *parquetLines) write() error {
	const most = 256
	batch, err := l.file.Read(most)
	switch {
	case err != nil:
		return err
	case batch.Rows == 0:
		return io.EOF
	case len(batch.Misfits) > 0:
		m := batch.Misfits[0]
		return &report.Error{
			Line:  l.rows + int64(m.Row) + 1,
			Cause: fmt.Sprintf("%s %s, and `readings` cannot keep such a value of a Parquet file", report.Excerpt(m.Column+m.Inner), m.Reason),
			Cure:  "write the file without that column, or load it without `readings`",
		}
	}
	arrays := make([]arrow.Array, len(batch.Columns))
	for i, data := range batch.Columns {
		arrays[i] = array.MakeFromData(data)
	}
	object := celltext.Objects(l.fields[:len(arrays)], arrays)
	for row := range batch.Rows {
		l.unread.Write(append(object(l.unread.AvailableBuffer(), row), '\n'))
		l.room.Reach(2 * l.unread.Cap())
	}
	l.rows += int64(batch.Rows)
	return nil
}
