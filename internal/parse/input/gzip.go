package input

import (
	"bufio"
	"io"

	"github.com/klauspost/compress/gzip"
)

// paddedGzip reads gzip members one after another, and passes over the zeros that tapes and some uploaders pad them with.
type paddedGzip struct {
	member *gzip.Reader
	src    *bufio.Reader
}

func newGzip(src io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(src, 64<<10)
	first, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, err
	}
	first.Multistream(false)
	return paddedGzip{first, buffered}, nil
}

func (g paddedGzip) Read(p []byte) (int, error) {
	n, err := g.member.Read(p)
	if err == io.EOF {
		err = g.nextMember()
	}
	return n, err
}

func (g paddedGzip) nextMember() error {
	for {
		b, err := g.src.ReadByte()
		if err != nil {
			return err
		}
		if b != 0 {
			break
		}
	}
	if err := g.src.UnreadByte(); err != nil {
		return err
	}
	defer g.member.Multistream(false)
	return g.member.Reset(g.src)
}
