// Package hungry makes, for tests, small files that each take much memory in a way of their own.
package hungry

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"arrowfeed/internal/parse/format/xlsx/xlsxtest"
	"arrowfeed/internal/parse/settings"
)

// File takes some tens of MiB at most.
type File struct {
	Name string
	Rows int64
	// Parser is its settings, as JSON.
	Parser  string
	Content func(testing.TB) []byte
}

// Settings decodes Parser.
func (f File) Settings(t testing.TB) (s settings.Parser) {
	check(t, json.Unmarshal([]byte(f.Parser), &s))
	return s
}

const unixTime = `"timestamp": {"columns": ["time"], "format": "unix"}`

// Files has one of each kind.
var Files = []File{
	{"a long zstd window in a later frame", 18_000, "{}", func(t testing.TB) []byte {
		return append(Zstd(t, []byte("id,name\n"), 10), Zstd(t, padded(18_000), 24)...)
	}},
	{"a zip member in zstd", 18_000, "{}", func(t testing.TB) []byte {
		return zippedAsZstd(t, append([]byte("id,name\n"), padded(18_000)...))
	}},
	{"long records", 2, "{}", func(testing.TB) []byte {
		return []byte("id,text\n" + strings.Repeat("1,"+strings.Repeat("x", 2<<20)+"\n", 2))
	}},
	{"a long JSON list", 1, "{}", func(testing.TB) []byte {
		return []byte(`{"id":1,"list":[` + strings.Repeat("1,", 400_000) + "1]}\n")
	}},
	{"sparse NDJSON", 1500, "{}", func(testing.TB) []byte {
		return lines(1500, func(i int) string { return fmt.Sprintf(`{"k%d":1}`, i%600) })
	}},
	{"short rows", 8000, "{}", func(testing.TB) []byte {
		return []byte(names(100) + strings.Repeat(digits(100), 300) + strings.Repeat("1,2\n", 7700))
	}},
	{"misfits", 20_000, `{"columns": [{"name": "c0", "type": "int64"}, {"name": "c1", "type": "int64"}]}`, func(testing.TB) []byte {
		return []byte(names(3) + strings.Repeat("1,2,7\n", 10) + strings.Repeat("x,x,7\n", 19_990))
	}},
	{"thousands of columns", 50, "{}", func(testing.TB) []byte {
		return []byte(names(3000) + strings.Repeat(digits(3000), 50))
	}},
	{"the long layout", 80_000, `{"readings": {"layout": "long", "name_column": "name", "value_column": "value", ` + unixTime + `}}`, func(testing.TB) []byte {
		return append([]byte("time,name,value\n"), lines(80_000, func(i int) string { return fmt.Sprint(1_700_000_000+i, ",level,1") })...)
	}},
	{"a row for each value", 100_000, `{"readings": {"emit": "values", ` + unixTime + `}}`, func(testing.TB) []byte {
		row := strings.TrimSpace(digits(100))
		return append([]byte("time,"+names(100)), lines(1000, func(i int) string { return fmt.Sprint(1_700_000_000+i, ",", row) })...)
	}},
	{"shared strings", 1, "{}", func(t testing.TB) []byte {
		return withStrings(t, xlsxtest.Workbook(t, xlsxtest.Sheet("id|name", "1|a")), 10_000)
	}},
	{"a large Parquet page", 8000, "{}", func(t testing.TB) []byte {
		return parquetOf(t, 8000, &parquet.Plain)
	}},
	{"a large Parquet dictionary", 5000, "{}", func(t testing.TB) []byte {
		return parquetOf(t, 5000, &parquet.RLEDictionary)
	}},
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func lines(count int, line func(i int) string) (text []byte) {
	for i := range count {
		text = fmt.Appendln(text, line(i))
	}
	return text
}

func names(count int) string {
	each := lines(count, func(i int) string { return fmt.Sprint("c", i) })
	return strings.Join(strings.Fields(string(each)), ",") + "\n"
}

func digits(count int) string { return strings.Repeat("1,", count-1) + "1\n" }

// padded is rows of a kilobyte, nearly all of which is trimmed.
func padded(rows int) []byte {
	return lines(rows, func(i int) string { return fmt.Sprintf("%d,%-1000s", i, "x") })
}

// Zstd makes one frame that declares a window of 2 to some power.
func Zstd(t testing.TB, content []byte, windowLog byte) []byte {
	const descriptorAt, leastLog = 5, 10
	var frame bytes.Buffer
	encoder, err := zstd.NewWriter(&frame, zstd.WithWindowSize(1<<min(windowLog, 17)), zstd.WithEncoderConcurrency(1))
	check(t, err)
	_, err = encoder.Write(content)
	check(t, err)
	check(t, encoder.Flush()) // so that the frame gives a window, and not its size
	check(t, encoder.Close())
	frame.Bytes()[descriptorAt] = (windowLog - leastLog) << 3
	return frame.Bytes()
}

func zippedAsZstd(t testing.TB, content []byte) []byte {
	var archive bytes.Buffer
	members := zip.NewWriter(&archive)
	members.RegisterCompressor(zstd.ZipMethodWinZip, zstd.ZipCompressor(zstd.WithWindowSize(16<<20), zstd.WithEncoderLevel(zstd.SpeedFastest)))
	member, err := members.CreateHeader(&zip.FileHeader{Name: "table.csv", Method: zstd.ZipMethodWinZip})
	check(t, err)
	_, err = member.Write(content)
	check(t, err)
	check(t, members.Close())
	return archive.Bytes()
}

// withStrings gives a workbook so many more shared strings of a kilobyte.
func withStrings(t testing.TB, workbook string, count int) []byte {
	archive, err := zip.NewReader(strings.NewReader(workbook), int64(len(workbook)))
	check(t, err)
	more := strings.Repeat("<si><t>"+strings.Repeat("x", 1000)+"</t></si>", count)
	parts := map[string]string{}
	for _, part := range archive.File {
		content, err := fs.ReadFile(archive, part.Name)
		check(t, err)
		parts[part.Name] = strings.Replace(string(content), "</sst>", more+"</sst>", 1)
	}
	return []byte(xlsxtest.Zip(t, parts))
}

func parquetOf(t testing.TB, count int, encoded encoding.Encoding) []byte {
	type row struct{ Text string }
	rows := make([]row, count)
	for i := range rows {
		rows[i].Text = fmt.Sprintf("%01000d", i)
	}
	var file bytes.Buffer
	check(t, parquet.Write(&file, rows, parquet.DefaultEncoding(encoded), parquet.PageBufferSize(32<<20), parquet.Compression(&parquet.Snappy)))
	return file.Bytes()
}
