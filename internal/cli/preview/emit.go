package preview

import (
	"cmp"
	"errors"
	"io"

	"github.com/goccy/go-yaml"

	"arrowfeed/internal/parse"
	"arrowfeed/internal/parse/settings"
)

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
	parsers := map[string]settings.Parser{cmp.Or(name, "detected"): r.Pinned()}
	return yaml.NewEncoder(w, yaml.IndentSequence(true)).Encode(file{parsers})
}
