package json

import (
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/schema"
)

// node is a place in the records: a key, or the elements of an array. It collects a cell for each of its parent's values.
type node struct {
	// bounds has a pair for each cell so far. Those that are absent at its end are added later.
	bounds []uint32
	// kind is Struct or List once such a value has come first; String for any other, and for maps.
	kind    schema.Kind
	decided bool
	name    string
	id      int // in order of creation

	// first and next are the keys that last came first in this object, and after this key.
	first, next guess
	members     []*node
	byName      map[string]*node
	recent      []*node // by a hash of the name
	offsets     []int32
	misses      uint // keys that were not the ones guessed
	// closed takes no more keys, and sampled is how many it had after the sample.
	closed  bool
	sampled int
}

// guessBytes is how much of a guess its words hold.
const guessBytes = 16

// guess is the text that last led to a key's value, from the brace or comma on.
type guess struct {
	words, masks [2]uint64
	length       int
	member       *node
	text         []byte
}

func (g *guess) matches(data []byte, at int) bool {
	head := data[at : at+guessBytes]
	return (word(head, 0)&g.masks[0]^g.words[0])|(word(head, 8)&g.masks[1]^g.words[1]) == 0 && g.member != nil
}

func (g *guess) remember(data []byte, from, to int, member *node) {
	g.length = to - from
	g.member = member
	for i := range g.words {
		g.masks[i] = 1<<(8*uint(max(g.length-8*i, 0))) - 1
		g.words[i] = word(data, from+8*i) & g.masks[i]
	}
	if g.length > guessBytes {
		g.text = append(g.text[:0], data[from:to]...)
	}
}

// find returns the member with a name, which must have eight readable bytes from its start.
func (n *node) find(name []byte) *node {
	if len(n.recent) < 4*len(n.members)+1 {
		n.recent = make([]*node, 16*len(n.members)+1)
	}
	hash := word(name[:8], 0) << (64 - 8*uint(min(len(name), 8)))
	if len(name) > 8 {
		hash = hash*31 + word(name, len(name)-8)
	}
	slot := &n.recent[(hash^hash>>32)*0x9e3779b97f4a7c15>>32*uint64(len(n.recent))>>32]
	if *slot == nil || (*slot).name != string(name) {
		*slot = n.byName[string(name)]
	}
	return *slot
}

func (n *node) cellCount() int { return len(n.bounds) / 2 }

// pad adds absent cells until there are so many.
func (n *node) pad(count int) {
	have := len(n.bounds)
	bounds := slices.Grow(n.bounds, 2*count-have+len(absentRun))
	for ; have < 2*count; have += len(absentRun) {
		*(*[len(absentRun)]uint32)(bounds[have : have+len(absentRun)]) = absentRun
	}
	n.bounds = bounds[:2*count]
}

// absentRun is written whole, since a loop of the exact length would be mispredicted.
var absentRun = [32]uint32(slices.Repeat([]uint32{cells.Absent, cells.Absent + 1}, 16))

// padOffsets makes the lists that are absent empty, until there are so many.
func (n *node) padOffsets(count int) {
	for len(n.offsets) <= count {
		n.offsets = append(n.offsets, int32(n.members[0].cellCount()))
	}
}

// truncate undoes a record: it leaves so many cells, and the nodes that were made before another.
func (n *node) truncate(count, firstUndone int) {
	n.bounds = n.bounds[:min(len(n.bounds), 2*count)]
	for len(n.members) > 0 && n.members[len(n.members)-1].id >= firstUndone {
		last := len(n.members) - 1
		delete(n.byName, n.members[last].name)
		n.members = n.members[:last]
		n.forgetGuesses()
	}
	if n.kind == schema.List {
		n.offsets = n.offsets[:min(len(n.offsets), count+1)]
		count = int(n.offsets[len(n.offsets)-1])
	}
	for _, member := range n.members {
		member.truncate(count, firstUndone)
	}
}

func (n *node) forgetGuesses() {
	n.first = guess{}
	n.recent = nil
	for _, member := range n.members {
		member.next = guess{}
	}
}
