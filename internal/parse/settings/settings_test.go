package settings

import (
	"testing"

	"github.com/goccy/go-yaml"
)

func TestALimitStatesSizesAsSizes(t *testing.T) {
	for size, written := range map[int]string{512 << 20: "512MiB", 2e9: "2GB", 256<<20 + 1: "268435457 bytes"} {
		problems := Parser{Limits: Limits{MaxRecordBytes: size}}.Validate()
		want := written + " is out of range; use a size from 0 to 256MiB"
		if len(problems) != 1 || problems[0].Message != want {
			t.Errorf("got %v, want %s", problems, want)
		}
	}
}

func TestAnEmptyRecordsPathIsWrittenOut(t *testing.T) {
	for want, path := range map[string]Literals{"{}\n": nil, "records_path: []\n": {}} {
		if got, err := yaml.Marshal(Parser{RecordsPath: path}); err != nil || string(got) != want {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
}
