package readings

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// interner numbers names in order of first appearance. It is asked once for
// every row, where a map would cost as much as converting the row.
type interner struct {
	names []string
	slots []slot
	text  int // the length of all names
}

// bytes is about the memory that it holds.
func (n *interner) bytes() int { return 24*len(n.slots) + 16*cap(n.names) + n.text }

const shortName = 16

// slot holds a name of up to shortName bytes whole, and a hash of a longer one.
type slot struct {
	head, tail uint64
	length, id int32 // length is one more than the name's, and 0 in a free slot
}

// These vary so that no file can be made to collide. The numbers given out do not depend on them.
var (
	seed   = maphash.MakeSeed()
	mixers = [2]uint64{rand.Uint64(), rand.Uint64()}
)

func (n *interner) id(name []byte) int32 {
	var head, tail uint64
	switch length := len(name); {
	case length >= 8:
		head, tail = binary.LittleEndian.Uint64(name), binary.LittleEndian.Uint64(name[length-8:])
	case length >= 4:
		head, tail = uint64(binary.LittleEndian.Uint32(name)), uint64(binary.LittleEndian.Uint32(name[length-4:]))
	case length > 0:
		head = uint64(name[0]) | uint64(name[length/2])<<8 | uint64(name[length-1])<<16
	}
	if n.slots == nil {
		n.grow()
	}
	if len(name) > shortName {
		tail = maphash.Bytes(seed, name)
	}
	want := slot{head, tail, int32(len(name) + 1), int32(len(n.names))}
	for at := want.hash(); ; at++ {
		s := &n.slots[at&uint64(len(n.slots)-1)]
		if s.head == head && s.tail == tail && s.length == want.length {
			if len(name) <= shortName || n.names[s.id] == string(name) {
				return s.id
			}
		}
		if s.length == 0 {
			*s = want
			n.add(name)
			return want.id
		}
	}
}

func (n *interner) add(name []byte) {
	n.names = append(n.names, string(name))
	n.text += len(name)
	// A sparse table keeps searches to one step, for as long as that is cheap.
	if len(n.slots) <= 8*min(len(n.names), 1<<12)+2*len(n.names) {
		n.grow()
	}
}

func (s slot) hash() uint64 {
	high, low := bits.Mul64(s.head^mixers[0], s.tail^mixers[1])
	high, low = bits.Mul64(high^low, mixers[1]|1)
	return high ^ low
}

func (n *interner) grow() {
	old := n.slots
	n.slots = make([]slot, max(16, 2*len(old)))
	mask := uint64(len(n.slots) - 1)
	for _, s := range old {
		if s.length == 0 {
			continue
		}
		at := s.hash()
		for n.slots[at&mask].length != 0 {
			at++
		}
		n.slots[at&mask] = s
	}
}
