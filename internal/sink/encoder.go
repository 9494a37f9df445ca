package sink

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
)

// An IPC message starts with a marker and the length of its metadata. A length of zero ends the stream.
const ipcPrefixBytes = 8

const smallBytes = 64 << 10

var endOfStream = []byte{0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0}

// body is the buffer of one message. It counts, but does not keep, what would take it past its room.
type body struct {
	bytes      []byte
	size, room int
}

var bodies = sync.Pool{New: func() any { return new(body) }}

func (b *body) Write(p []byte) (int, error) {
	b.size += len(p)
	if !b.fits() {
		return len(p), nil
	}
	// Growing a large buffer by steps would leave several times its size in garbage.
	if b.size > cap(b.bytes) && b.size > smallBytes {
		b.bytes = slices.Grow(b.bytes, max(b.size, min(b.room, usualBytes))-len(b.bytes))
	}
	b.bytes = append(b.bytes, p...)
	return len(p), nil
}

// release keeps the buffer for another message, unless one large row has made it what it is.
func (b *body) release() {
	if cap(b.bytes) > 2*usualBytes {
		b.bytes = nil
	}
	bodies.Put(b)
}

func (b *body) fits() bool { return b.size <= b.room }

// encoder makes each batch a complete IPC stream. It keeps one writer and
// repeats the schema's bytes, because wide schemas and compressors are costly to set up.
type encoder struct {
	schema   *arrow.Schema
	id       string
	preamble []byte
	writer   *ipc.Writer
	into     *body
}

func newEncoder(schema *arrow.Schema, compression []ipc.Option) *encoder {
	e := &encoder{schema: schema}
	e.writer = ipc.NewWriter(e, append([]ipc.Option{ipc.WithSchema(schema)}, compression...)...)
	return e
}

// Write receives the IPC writer's output, and keeps its first message, the schema.
func (e *encoder) Write(p []byte) (int, error) {
	if e.id == "" {
		e.preamble = append(e.preamble, p...)
		if isWholeMessage(e.preamble) {
			sum := sha256.Sum256(e.preamble)
			e.id = hex.EncodeToString(sum[:8])
		}
	}
	return e.into.Write(p)
}

// isWholeMessage applies to an IPC message that has only metadata.
func isWholeMessage(start []byte) bool {
	metadata := len(start) - ipcPrefixBytes
	return metadata >= 0 && metadata == int(binary.LittleEndian.Uint32(start[4:]))
}

// encode fills a body with a batch, or with the schema alone when it is nil.
func (e *encoder) encode(into *body, batch arrow.Record, room int) error {
	*into = body{bytes: into.bytes[:0], room: room}
	e.into = into
	_, _ = into.Write(e.preamble) // a body never fails
	if batch == nil {
		return e.writer.Close()
	}
	if err := e.writer.Write(batch); err != nil {
		return err
	}
	_, err := into.Write(endOfStream)
	return err
}
