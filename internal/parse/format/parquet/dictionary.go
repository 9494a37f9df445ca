package parquet

import (
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/parquet-go/parquet-go/format"
)

// dictionary is the values that a chunk's pages refer to: their words, or their offsets and then their text.
type dictionary struct {
	content        slot
	count, longest int
}

// plainDictionary is what older writers call both a dictionary's encoding and that of its indexes.
const plainDictionary format.Encoding = 2

var truths = values{words: []int64{0, 1}}

func (l *leaf) readDictionary(header *format.DictionaryPageHeader, stored []byte, size int) error {
	isPlain := header.Encoding == format.Plain || header.Encoding == plainDictionary
	if !isPlain || header.NumValues < 0 || l.physical == format.Boolean {
		return damaged("a dictionary cannot be decoded")
	}
	r, d := l.reader, &l.dictionary
	content, err := r.expand(l.chunk.codec, stored, size, &d.content, &r.spares.dictionary)
	if err != nil {
		return err
	}
	entries := &r.spares.entries
	entries.reset()
	r.rewritten.Reach(size + 4*min(int(header.NumValues), size))
	if !isWord(l.physical) {
		entries.text = slices.Grow(entries.text, size)
	}
	if _, err := entries.appendPlain(content, int(header.NumValues), l.physical, l.width); err != nil {
		return err
	}
	d.count = entries.len()
	d.longest = 0
	for i := range len(entries.offsets) - 1 {
		d.longest = max(d.longest, len(entries.at(i)))
	}
	head := arrow.GetBytes(entries.offsets)
	if isWord(l.physical) {
		head = arrow.GetBytes(entries.words)
	}
	content = r.pages.buffer(&d.content, len(head)+len(entries.text), &r.spares.dictionary)
	copy(content[copy(content, head):], entries.text)
	return r.pages.keep(&d.content, content)
}

// entries may live in a spare.
func (l *leaf) entries() (values, error) {
	d := &l.dictionary
	switch {
	case l.physical == format.Boolean:
		return truths, nil
	case d.count == 0:
		return values{}, nil
	}
	content, err := l.reader.pages.get(&d.content, 0, d.content.size, &l.reader.spares.dictionary)
	if isWord(l.physical) {
		return values{words: arrow.GetData[int64](content)[:d.count]}, err
	}
	return values{offsets: arrow.GetData[int32](content)[:d.count+1], text: content[4*(d.count+1):]}, err
}

func notInDictionary() error { return damaged("a page refers to a value that its dictionary lacks") }

func (v *values) appendWordsOf(entries []int64, indexes []int32) error {
	words := extend(&v.words, len(indexes))[:len(indexes)]
	for i, index := range indexes {
		if uint(index) >= uint(len(entries)) {
			return notInDictionary()
		}
		words[i] = entries[index]
	}
	return nil
}

func (v *values) appendTextsOf(entries *values, indexes []int32) error {
	ends := extend(&v.offsets, len(indexes))[:len(indexes)]
	text, offsets, all := v.text, entries.offsets, entries.text
	for i, index := range indexes {
		if index < 0 || int(index)+1 >= len(offsets) {
			return notInDictionary()
		}
		text = appendPadded(text, all[offsets[index]:offsets[index+1]])
		ends[i] = int32(len(text))
	}
	v.text = text
	return nil
}
