package xlsx

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"arrowfeed/internal/base/spool"
	"arrowfeed/internal/parse/allowance"
)

// groupSize is how many strings share one offset. A million rows can have ten million strings.
const groupSize = 16

// sharedStrings is the table that a workbook's text cells point into. Each string is stored after its length.
type sharedStrings struct {
	text   spool.Spool
	groups []int64
	count  int
	memory *allowance.Account
	// The last group read from disk. Strings are mostly first used in the order that they are stored.
	group  []byte
	loaded int
}

func (w *Workbook) readStrings() (err error) {
	if w.parts[w.stringsPart] == nil {
		return nil
	}
	content, err := w.open(w.stringsPart)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, content.Close()) }()
	s := &w.shared
	tags := newScanner(content, w.limits.MaxRecordBytes, w.Memory)
	defer tags.room.Clear()
	s.memory = w.Memory
	s.text.InMemory = w.Memory.Scaled(16 << 20)
	s.text.Grow = w.Memory.Grower(allowance.Text)
	s.loaded = -1
	out := bufio.NewWriterSize(&s.text, 64<<10)
	var written int64
	var text []byte
	for tags.next() {
		if !tags.opens("si") {
			continue
		}
		if s.count%groupSize == 0 {
			s.groups = append(allowance.Grow(s.memory, allowance.Directory, s.groups, 1), written)
		}
		text = tags.richText(append(text[:0], 0, 0, 0, 0), "si")
		binary.LittleEndian.PutUint32(text, uint32(len(text)-4))
		if _, err := out.Write(text); err != nil {
			return err
		}
		s.count++
		written += int64(len(text))
	}
	s.groups = append(allowance.Grow(s.memory, allowance.Directory, s.groups, 1), written)
	if tags.err != io.EOF {
		return damaged(tags.err)
	}
	return out.Flush()
}

// get returns a string that is valid until the next call.
func (s *sharedStrings) get(i int) ([]byte, error) {
	if i < 0 || i >= s.count {
		return nil, fmt.Errorf("a cell refers to shared string %d of %d", i, s.count)
	}
	start, end := s.groups[i/groupSize], s.groups[i/groupSize+1]
	group := s.group
	if end <= int64(len(s.text.Start())) {
		group = s.text.Start()[start:end]
	} else if s.loaded != i/groupSize {
		group = allowance.Grow(s.memory, allowance.Text, group[:0], int(end-start))[:end-start]
		if _, err := s.text.ReadAt(group, start); err != nil {
			return nil, err
		}
		s.group, s.loaded = group, i/groupSize
	}
	for range i % groupSize {
		group = group[4+binary.LittleEndian.Uint32(group):]
	}
	return group[4 : 4+binary.LittleEndian.Uint32(group)], nil
}
