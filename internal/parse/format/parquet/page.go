package parquet

import (
	"bytes"
	"math/bits"

	"arrowfeed/internal/parse/allowance"

	"github.com/parquet-go/parquet-go/format"
)

// page is the data page that a column is reading.
type page struct {
	content slot
	// left counts its levels: one for each value, null or empty list.
	left                    int
	repetition, definitions levels
	// at is where the values that are left start, or all the indexes.
	at int
	// indexed says that the values are in runs: positions in the dictionary, or truths.
	indexed bool
	indexes runs
}

// levels stay in memory wherever their page is.
type levels struct {
	runs
	encoded []byte
}

func (l *levels) start(memory *allowance.Account, encoded []byte, highest byte) {
	l.runs = runs{width: bits.Len8(highest)}
	l.encoded = resized(memory, l.encoded, len(encoded))
	copy(l.encoded, encoded)
}

// nextPage moves to the next data page that has levels.
func (l *leaf) nextPage() error {
	for l.page.left == 0 {
		header, stored, err := l.chunk.next()
		size := int(header.UncompressedPageSize)
		switch {
		case err != nil:
		case header.Type == format.DictionaryPage && header.DictionaryPageHeader.Valid:
			err = l.readDictionary(&header.DictionaryPageHeader.V, stored, size)
		case header.Type == format.DataPage && header.DataPageHeader.Valid:
			err = l.startPage(&header.DataPageHeader.V, stored, size)
		case header.Type == format.DataPageV2 && header.DataPageHeaderV2.Valid:
			err = l.startPageV2(&header.DataPageHeaderV2.V, stored, size)
		case header.Type != format.IndexPage:
			err = damaged("a page is of no known kind")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *leaf) startPage(header *format.DataPageHeader, stored []byte, size int) error {
	content, err := l.reader.expand(l.chunk.codec, stored, size, &l.page.content, &l.reader.spares.page)
	if err != nil {
		return err
	}
	oldRepetition := l.maxRepetition > 0 && header.RepetitionLevelEncoding != format.RLE
	if oldRepetition || l.maxDefinition > 0 && header.DefinitionLevelEncoding != format.RLE {
		return unsupported("levels in an obsolete encoding", "write it again with a current library")
	}
	w := walker{rest: content}
	if l.maxRepetition > 0 {
		l.page.repetition.start(l.reader.options.Memory, w.prefixed(), l.maxRepetition)
	}
	if l.maxDefinition > 0 {
		l.page.definitions.start(l.reader.options.Memory, w.prefixed(), l.maxDefinition)
	}
	if w.failed {
		return tooFew()
	}
	return l.startValues(w.rest, header.Encoding, int(header.NumValues))
}

func (l *leaf) startPageV2(header *format.DataPageHeaderV2, stored []byte, size int) error {
	w := walker{rest: stored}
	l.page.repetition.start(l.reader.options.Memory, w.bytes(uint64(header.RepetitionLevelsByteLength)), l.maxRepetition)
	l.page.definitions.start(l.reader.options.Memory, w.bytes(uint64(header.DefinitionLevelsByteLength)), l.maxDefinition)
	size -= len(stored) - len(w.rest)
	if w.failed || size < 0 {
		return tooFew()
	}
	codec := l.chunk.codec
	if header.IsCompressed.Valid && !header.IsCompressed.V {
		codec = format.Uncompressed
	}
	content, err := l.reader.expand(codec, w.rest, size, &l.page.content, &l.reader.spares.page)
	if err != nil {
		return err
	}
	return l.startValues(content, header.Encoding, int(header.NumValues))
}

// startValues is given the end of the page's content.
func (l *leaf) startValues(encoded []byte, encoding format.Encoding, count int) error {
	if count < 0 || int64(count) > l.levelsLeft {
		return damaged("it has more values than the footer counts")
	}
	// A few bytes can stand for billions of nulls, so each level counts as a bit.
	if err := l.reader.spend(count / 8); err != nil {
		return err
	}
	p := &l.page
	p.left = count
	p.at = p.content.size - len(encoded)
	p.indexed = true
	switch isBool := l.physical == format.Boolean; {
	case len(encoded) == 0:
		p.indexes = runs{}
	case isBool && encoding == format.Plain:
		p.indexes = runs{width: 1, packed: true, left: 8 * len(encoded), next: len(encoded)}
	case isBool && encoding == format.RLE:
		p.indexes = runs{width: 1, next: min(4, len(encoded))} // after their length
	case isBool:
		return malformed()
	case encoding == format.RLEDictionary, encoding == plainDictionary:
		if encoded[0] > 32 {
			return malformed()
		}
		p.indexes = runs{width: int(encoded[0]), next: 1}
	default:
		p.indexed = false
		return l.startPlain(encoded, encoding)
	}
	return nil
}

func (l *leaf) startPlain(encoded []byte, encoding format.Encoding) (err error) {
	if encoding == format.Plain {
		return nil
	}
	r := l.reader
	const perValue = 24 // two lengths, and a plain integer
	r.rewritten.Reach(len(encoded) + perValue*min(l.page.left, largestPage/8))
	if r.spares.plain, err = l.asPlain(r.spares.plain[:0], encoded, encoding, l.page.left); err != nil {
		return err
	}
	if err := r.spend(len(r.spares.plain)); err != nil {
		return err
	}
	l.page.at = 0
	return r.pages.put(&l.page.content, r.spares.plain, &r.spares.page)
}

// endPage finds values that no level accounts for. Some writers pad a page with zeros.
func (l *leaf) endPage() error {
	p := &l.page
	if p.indexed {
		return nil
	}
	rest, err := l.reader.pages.get(&p.content, p.at, p.content.size, &l.reader.spares.page)
	if err == nil && bytes.Count(rest, []byte{0}) < len(rest) {
		return damaged("a page has more values than its header counts")
	}
	return err
}
