package feed

import (
	"encoding/json"
	"io"
	"os"

	"github.com/klauspost/compress/s2"

	"arrowfeed/internal/base/tempfile"
	"arrowfeed/internal/ledger"
)

// backlog holds the objects of a selection's later pages. All are added before any is taken.
type backlog struct {
	objects int
	file    *os.File
	writer  *s2.Writer
	reader  *json.Decoder
}

func (b *backlog) isEmpty() bool { return b.objects == 0 }

func (b *backlog) add(loads ledger.Loads) (err error) {
	if b.file == nil {
		if b.file, err = tempfile.New(); err != nil {
			return err
		}
		b.writer = s2.NewWriter(b.file, s2.WriterConcurrency(1))
	}
	b.objects++
	return json.NewEncoder(b.writer).Encode(loads)
}

func (b *backlog) take() (loads ledger.Loads, err error) {
	if b.reader == nil {
		if err := b.writer.Close(); err != nil {
			return nil, err
		}
		if _, err := b.file.Seek(0, io.SeekStart); err != nil {
			return nil, err
		}
		b.reader = json.NewDecoder(s2.NewReader(b.file))
	}
	if err := b.reader.Decode(&loads); err != nil {
		return nil, err
	}
	if b.objects--; b.isEmpty() {
		b.drop()
	}
	return loads, nil
}

func (b *backlog) drop() {
	if b.file != nil {
		_ = b.file.Close() // nothing in it is wanted
	}
	*b = backlog{}
}
