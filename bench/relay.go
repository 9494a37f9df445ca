package main

import (
	"errors"
	"io"
	"sync"
)

type relayBuffer [1e6]byte

var relayBuffers = sync.Pool{New: func() any { return new(relayBuffer) }}

// publishBytes is the relay. It parses nothing, and so shows what the transport allows.
func publishBytes(body io.Reader, to *publisher) error {
	buffer := relayBuffers.Get().(*relayBuffer)
	defer relayBuffers.Put(buffer)
	for {
		size, err := io.ReadFull(body, buffer[:])
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		if err := to.publish(buffer[:size]); err != nil || size < len(buffer) {
			return err
		}
	}
}
