package parquet

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/format"

	"arrowfeed/internal/parse/report"
)

// runValues is how many indexes are unpacked at a time.
const runValues = 2048

// descriptor is what the schema says of a column.
type descriptor struct {
	path                         string
	element                      *format.SchemaElement
	physical                     format.Type
	width                        int // of a plain value; 0 if that varies
	maxRepetition, maxDefinition byte
}

// leaf decodes one stored column, a little ahead of the rows that are taken.
type leaf struct {
	descriptor
	reader *Reader
	target target

	chunk      chunk
	dictionary dictionary
	page       page
	// levelsLeft and rowsLeft are what the footer promises of the chunk, beyond what has been decoded.
	levelsLeft, rowsLeft int64

	// These have been decoded. A column that cannot repeat or be null has no such levels.
	repetition, definitions []byte
	values                  values
	decoded, taken          extent
	// mostHeld is the most bytes that those have come to.
	mostHeld int
}

// extent counts from the first row that a leaf holds. The last of the decoded rows may be yet to end.
type extent struct{ rows, levels, values int }

func (l *leaf) blame(err error) error {
	if problem, ok := errors.AsType[*report.Error](err); ok {
		problem.Cause += " (column " + report.Excerpt(l.path) + ")"
	}
	return err
}

func (l *leaf) start(meta *chunkMeta, rows int64) error {
	if meta.Type != l.physical {
		return damaged("its pages are not of the schema's type")
	}
	l.levelsLeft = meta.NumValues
	l.rowsLeft = rows
	l.dictionary.count = 0
	l.dictionary.longest = 0
	if l.levelsLeft < rows || l.maxRepetition == 0 && l.levelsLeft != rows {
		return damaged("it has %d values for %d rows", l.levelsLeft, rows)
	}
	return l.chunk.start(meta)
}

func (l *leaf) wholeRows() int {
	if l.maxRepetition > 0 && l.levelsLeft > 0 {
		return max(l.decoded.rows-1, 0)
	}
	return l.decoded.rows
}

// fill decodes so many rows, or as many as its share of the memory holds, and at least one.
func (l *leaf) fill(rows int) error {
	share := max(valueBytes/len(l.reader.leaves), 1<<10)
	for l.wholeRows() < rows {
		held := l.values.bytes() + len(l.repetition) + len(l.definitions) + l.nullsInLists()*slotBytes
		if l.wholeRows() > 0 && held >= share {
			return nil
		}
		if most := l.reader.options.Limits.MaxRecordBytes; l.wholeRows() == 0 && held > most+2*share {
			return unsupported(fmt.Sprintf("a row of more than %d bytes", most), "raise `max_record_bytes`")
		}
		if err := l.nextPage(); err != nil {
			return err
		}
		count := min(l.page.left, max(share/l.bytesPerLevel(), 1))
		if l.maxRepetition == 0 {
			count = min(count, rows-l.decoded.rows)
		} else {
			count = min(count, max(runValues, rows-l.decoded.rows))
		}
		l.makeRoom(held + count*(l.bytesPerLevel()+2))
		if err := l.decode(count); err != nil {
			return err
		}
		l.makeRoom(l.values.bytes()) // a value can be far above the mean
	}
	return nil
}

// slotBytes is about what a null takes in an array, though it takes nothing in a page.
const slotBytes = 9

func (l *leaf) nullsInLists() int {
	if l.maxRepetition == 0 {
		return 0
	}
	return max(l.decoded.levels-l.decoded.values-l.decoded.rows, 0)
}

// makeRoom asks for so many bytes of values, and for the array that is made of them.
func (l *leaf) makeRoom(bytes int) {
	r := l.reader
	r.mostDecoded += max(bytes-l.mostHeld, 0)
	l.mostHeld = max(l.mostHeld, bytes)
	r.decoded.Reach(2 * r.mostDecoded)
}

// bytesPerLevel is the most that a value takes if it is from the dictionary, and otherwise the mean.
func (l *leaf) bytesPerLevel() int {
	if l.page.indexed {
		return 8 + l.dictionary.longest
	}
	return max(8, (l.page.content.size-l.page.at)/l.page.left)
}

// decode reads so many levels of the page, and their values.
func (l *leaf) decode(count int) error {
	p := &l.page
	added := extent{rows: count, values: count}
	if l.maxRepetition > 0 {
		levels := extend(&l.repetition, count)
		if err := p.repetition.readLevels(levels, p.repetition.encoded, l.maxRepetition); err != nil {
			return err
		}
		if l.repetition[0] != 0 {
			return damaged("it starts in the middle of a row")
		}
		added.rows = bytes.Count(levels, []byte{0})
	}
	if l.maxDefinition > 0 {
		levels := extend(&l.definitions, count)
		if err := p.definitions.readLevels(levels, p.definitions.encoded, l.maxDefinition); err != nil {
			return err
		}
		added.values = bytes.Count(levels, []byte{l.maxDefinition})
	}
	l.decoded = extent{l.decoded.rows + added.rows, l.decoded.levels + count, l.decoded.values + added.values}
	p.left -= count
	l.levelsLeft -= int64(count)
	l.rowsLeft -= int64(added.rows)
	if l.rowsLeft < 0 || l.levelsLeft == 0 && l.rowsLeft > 0 {
		return damaged("it does not have the rows that the footer counts")
	}
	if err := l.decodeValues(added.values); err != nil || p.left > 0 {
		return err
	}
	return l.endPage()
}

func (l *leaf) decodeValues(count int) error {
	if count == 0 {
		return nil
	}
	r, p := l.reader, &l.page
	end := p.content.size
	if !p.indexed && l.width > 0 {
		end = min(end, p.at+count*l.width)
	}
	encoded, err := r.pages.get(&p.content, p.at, end, &r.spares.page)
	if err != nil {
		return err
	}
	if p.indexed {
		return l.lookUp(encoded, count)
	}
	size, err := l.values.appendPlain(encoded, count, l.physical, l.width)
	p.at += size
	return err
}

func (l *leaf) lookUp(encoded []byte, count int) error {
	entries, err := l.entries()
	for ; count > 0 && err == nil; count -= runValues {
		indexes := l.reader.indexes[:min(count, runValues)]
		if err := l.page.indexes.readIndexes(indexes, encoded); err != nil {
			return err
		}
		if isWord(l.physical) {
			err = l.values.appendWordsOf(entries.words, indexes)
		} else {
			err = l.values.appendTextsOf(&entries, indexes)
		}
	}
	return err
}

// take marks the first rows as those of the batch.
func (l *leaf) take(rows int) {
	if rows == l.decoded.rows {
		l.taken = l.decoded
		return
	}
	levels := rows
	if l.maxRepetition > 0 {
		levels = startOfRow(l.repetition, rows)
	}
	l.taken = extent{rows, levels, levels}
	if l.maxDefinition > 0 {
		l.taken.values = bytes.Count(l.definitions[:levels], []byte{l.maxDefinition})
	}
}

func startOfRow(repetition []byte, row int) int {
	for i, level := range repetition {
		if level == 0 {
			row--
		}
		if row < 0 {
			return i
		}
	}
	return len(repetition)
}

func (l *leaf) dropTaken() {
	l.repetition = dropFirst(l.repetition, l.taken.levels)
	l.definitions = dropFirst(l.definitions, l.taken.levels)
	l.values.drop(l.taken.values)
	l.decoded = extent{l.decoded.rows - l.taken.rows, l.decoded.levels - l.taken.levels, l.decoded.values - l.taken.values}
	l.taken = extent{}
}
