package readings

import "encoding/binary"

// interner numbers names in order of first appearance.
type interner struct {
	names []string
	ids   map[string]int32
	// recent spares most rows the map. It holds names of up to 16 bytes whole.
	recent []recentName
}

type recentName struct {
	head, tail uint64
	length, id int32
}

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
	if len(n.recent) <= 4*len(n.names) && len(n.recent) < 1<<16 {
		n.recent = make([]recentName, max(64, 4*len(n.recent)))
	}
	const mix = 0x9e3779b97f4a7c15
	slot := &n.recent[((head*mix)>>29^tail^head)*mix>>40&uint64(len(n.recent)-1)]
	if slot.head == head && slot.tail == tail && int(slot.length) == len(name)+1 && (len(name) <= 16 || n.names[slot.id] == string(name)) {
		return slot.id
	}
	id, known := n.ids[string(name)]
	if !known {
		if n.ids == nil {
			n.ids = map[string]int32{}
		}
		id, n.names = int32(len(n.names)), append(n.names, string(name))
		n.ids[n.names[id]] = id
	}
	*slot = recentName{head, tail, int32(len(name) + 1), id}
	return id
}
