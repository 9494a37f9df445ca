package parquet

import (
	"strconv"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/parquet-go/parquet-go/format"

	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/celltext"
	"arrowfeed/internal/schema/rescue"
)

// slots is a node's part of a batch, with a place for each null. Its memory is kept from batch to batch.
type slots struct {
	// values may share the leaf's memory.
	values
	valid   []byte // 1 or 0 for each
	misfits []rescue.Misfit

	spread, converted values
	validity, packed  []byte
}

// reject makes a slot null, and keeps its text.
func (s *slots) reject(i int, text, reason string) {
	s.valid[i] = 0
	s.misfits = append(s.misfits, rescue.Misfit{Row: i, Text: text, Reason: reason})
}

func assembleAll(nodes []*node, length int) (all []arrow.ArrayData, misfits []rescue.Misfit, err error) {
	for _, n := range nodes {
		data, own, err := n.assemble()
		if err != nil {
			return nil, nil, err
		}
		if data.Len() != length {
			return nil, nil, n.leaf.blame(damaged("its lists differ from those of the column beside it"))
		}
		for _, misfit := range own {
			misfit.Under(n.name)
			misfits = append(misfits, misfit)
		}
		all = append(all, data)
	}
	return all, misfits, nil
}

// assemble makes the array of the rows that its leaves have taken.
func (n *node) assemble() (arrow.ArrayData, []rescue.Misfit, error) {
	n.findSlots()
	s := &n.slots
	switch n.kind {
	case schema.Struct:
		members, misfits, err := assembleAll(n.members, len(s.valid))
		return n.data(members), misfits, err
	case schema.List:
		n.findOffsets()
		items, misfits, err := n.members[0].assemble()
		if err != nil {
			return nil, nil, err
		}
		return n.data([]arrow.ArrayData{items}, arrow.GetBytes(s.offsets)), rescue.InLists(misfits, s.offsets), nil
	}
	l := n.leaf
	if l.target.blank && l.taken.values > 0 {
		return nil, nil, l.blame(damaged("it has values, although the footer says that it has none"))
	}
	s.misfits = s.misfits[:0]
	s.place(l)
	buffers := l.target.convert(s)
	if isMissing := l.reader.options.IsMissing; isMissing != nil {
		n.dropMissing(array.MakeFromData(n.data(nil, buffers...)), isMissing)
	}
	return n.data(nil, buffers...), s.misfits, nil
}

func (n *node) dropMissing(a arrow.Array, isMissing func([]byte) bool) {
	write := celltext.Text(a)
	if floats, ok := a.(*array.Float64); ok && n.leaf.physical == format.Float {
		// A marker such as -99.9 was rounded to 32 bits when it was stored.
		write = func(dst []byte, i int) []byte { return strconv.AppendFloat(dst, floats.Value(i), 'f', -1, 32) }
	}
	var text []byte
	for i, valid := range n.slots.valid {
		if valid == 0 {
			continue
		}
		if text = write(text[:0], i); isMissing(text) {
			n.slots.valid[i] = 0
		}
	}
}

func (n *node) findSlots() {
	l := n.leaf
	valid := sized(n.slots.valid, l.taken.levels)
	switch {
	case l.maxRepetition > 0:
		valid = valid[:0]
		for i, level := range l.definitions[:l.taken.levels] {
			if level >= n.present && l.repetition[i] <= n.repetition {
				valid = append(valid, flag(level >= n.defined))
			}
		}
	case n.defined == 0:
		fill(valid, 1)
	case l.maxDefinition == 1:
		copy(valid, l.definitions)
	default:
		for i, level := range l.definitions[:len(valid)] {
			valid[i] = flag(level >= n.defined)
		}
	}
	n.slots.valid = valid
}

func flag(truth bool) byte {
	if truth {
		return 1
	}
	return 0
}

func (n *node) findOffsets() {
	l, item := n.leaf, n.members[0]
	offsets := n.slots.offsets[:0]
	var items int32
	for i, level := range l.definitions[:l.taken.levels] {
		if level >= n.present && l.repetition[i] <= n.repetition {
			offsets = append(offsets, items)
		}
		items += int32(flag(level >= item.present && l.repetition[i] <= item.repetition))
	}
	n.slots.offsets = append(offsets, items)
}

// place puts a leaf's values in the slots that are not null.
func (s *slots) place(l *leaf) {
	count := len(s.valid)
	hasNulls := l.taken.values < count
	switch words := isWord(l.physical); {
	case words && hasNulls:
		s.spread.words = sized(s.spread.words, count)
		s.words = s.spread.words
		spreadWords(s.words, l.values.words[:l.taken.values], s.valid)
	case words:
		s.words = l.values.words[:count]
	case hasNulls:
		s.spread.offsets = sized(s.spread.offsets, count+1)
		s.offsets = s.spread.offsets
		spreadEnds(s.offsets[1:], l.values.offsets, s.valid)
		s.text = l.values.text[:s.offsets[count]]
	default:
		s.offsets = l.values.offsets[:count+1]
		s.text = l.values.text[:s.offsets[count]]
	}
}

// spreadWords has no branch on whether a slot is null, since that is seldom predictable.
func spreadWords(dst, src []int64, valid []byte) {
	dst = dst[:len(valid)]
	next := 0
	for i, v := range valid {
		if next >= len(src) {
			clear(dst[i:])
			return
		}
		dst[i] = src[next] & -int64(v)
		next += int(v)
	}
}

func spreadEnds(dst, offsets []int32, valid []byte) {
	dst = dst[:len(valid)]
	next := 0
	for i, v := range valid {
		next += int(v)
		dst[i] = offsets[next]
	}
}

func (n *node) data(members []arrow.ArrayData, buffers ...[]byte) arrow.ArrayData {
	s := &n.slots
	if n.arrowType == nil {
		n.arrowType = n.field().Arrow().Type
	}
	var valid int
	s.validity, valid = simd.PackBits(s.validity, s.valid)
	parts := make([]*memory.Buffer, 1, 3)
	if valid < len(s.valid) {
		parts[0] = memory.NewBufferBytes(s.validity)
	}
	for _, buffer := range buffers {
		parts = append(parts, memory.NewBufferBytes(buffer))
	}
	return array.NewData(n.arrowType, len(s.valid), parts, members, len(s.valid)-valid, 0)
}
