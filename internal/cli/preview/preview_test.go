package preview

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"arrowfeed/internal/config/decode"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/parse/settings"
)

// longLog gives each row a time of its own and one of many names, so that a small file makes several batches.
func longLog(rows int) string {
	var file strings.Builder
	file.WriteString("time,name,value\n")
	for i := range rows {
		moment := time.Date(2026, 1, 1, 0, i, 0, 0, time.UTC)
		fmt.Fprintf(&file, "%s,n%d,1\n", moment.Format(time.DateTime), i%50)
	}
	return file.String()
}

func TestCompleteMeansThatEveryRowWasRead(t *testing.T) {
	for _, tt := range []struct {
		name, file, set string
		rows            int64 // in the file
		complete, fails bool
	}{
		{name: "one batch", file: "k,v\n1,a\n", set: "format=csv", rows: 1, complete: true},
		{name: "no rows", file: "k,v\n", set: "header=true", complete: true},
		{name: "several batches", file: longLog(8000), set: "readings={layout: long, name_column: name, value_column: value}", rows: 8000, complete: true},
		{name: "longer than the sample", file: "k,v\n" + strings.Repeat("1,a\n", 400_000), set: "format=csv", rows: 400_000},
		{name: "a failure", file: "k,v\n1,a\n2\n", set: "on_error=fail", rows: 2, fails: true},
	} {
		t.Run(tt.name, func(t *testing.T) {
			parser, err := decode.Set(settings.Parser{}, []string{tt.set})
			if err != nil {
				t.Fatal(err)
			}
			view, err := Read(strings.NewReader(tt.file), parse.Options{Settings: parser}, 10)
			if (err != nil) != tt.fails {
				t.Fatalf("the error is %v", err)
			}
			readAll := view.RowsRead == tt.rows
			if view.Complete != tt.complete || readAll != tt.complete {
				t.Errorf("complete is %v after %d of %d rows", view.Complete, view.RowsRead, tt.rows)
			}
		})
	}
}
