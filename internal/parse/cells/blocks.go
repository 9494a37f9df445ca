package cells

import (
	"io"

	"arrowfeed/internal/base/ahead"
	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/report"
)

// Blocks that are read ahead change hands in groups, since waking a goroutine
// takes nearly as long as converting one block.
const (
	groupBlocks = 6
	groupCells  = MaxCells / 8
	groupsAhead = 3
)

// Blocks reads a Source, from its sample on. A block is valid until the next is asked for.
type Blocks struct {
	source  Source
	memory  *allowance.Account
	current *Block
	started bool

	// With reading ahead, a goroutine owns the source.
	readAhead bool
	queue     *ahead.Queue[group]
	group     *group
	used      int // of the group's blocks
}

type group struct {
	blocks  []Block
	notices []report.Notice // up to its end
	err     error           // after its blocks
}

// NewBlocks reads the sample. With readAhead, later blocks are read while the caller converts.
func NewBlocks(source Source, memory *allowance.Account, readAhead bool) (*Blocks, error) {
	b := &Blocks{source: source, memory: memory, readAhead: readAhead, current: &Block{Room: memory.Gauge(allowance.Rows)}}
	return b, source.Read(b.current)
}

// Sample is the first block. Next returns it too.
func (b *Blocks) Sample() *Block { return b.current }

// Next returns the next block. It is not called after an error or the last block.
// If the source panics, so does Next, whichever goroutine was reading.
func (b *Blocks) Next() (*Block, error) {
	if !b.started {
		b.start()
		return b.current, nil
	}
	if b.queue == nil {
		return b.current, b.source.Read(b.current)
	}
	for b.used == len(b.group.blocks) {
		if b.group.err != nil {
			return nil, b.group.err
		}
		next := b.queue.Next()
		if next == nil {
			return nil, io.ErrClosedPipe
		}
		b.group = next
		b.used = 0
	}
	b.used++
	return &b.group.blocks[b.used-1], nil
}

func (b *Blocks) start() {
	b.started = true
	if b.readAhead && !b.current.Last {
		b.group = &group{notices: b.source.Notices()}
		b.queue = ahead.Start(groupsAhead, func(g *group) bool { return g.fill(b.source, b.memory) })
	}
}

func (g *group) fill(source Source, memory *allowance.Account) (last bool) {
	if g.blocks == nil {
		g.blocks = make([]Block, groupBlocks)
		for i := range g.blocks {
			g.blocks[i].Room = memory.Gauge(allowance.Rows)
		}
	}
	blocks := g.blocks[:groupBlocks]
	count, weight := 0, 0
	for count < groupBlocks && weight < groupCells && !last {
		block := &blocks[count]
		if g.err = source.Read(block); g.err != nil {
			break
		}
		count++
		weight += block.weight()
		last = block.Last
	}
	g.blocks = blocks[:count]
	g.notices = source.Notices()
	return last || g.err != nil
}

// weight is a block's size in cells. A long record counts as many, so that only a few such blocks are ever held.
func (b *Block) weight() int {
	if len(b.Columns) == 0 {
		return 0
	}
	return b.Rows*len(b.Columns) + len(b.Columns[0].Data)/8
}

// Notices are the source's, up to the current block or a little further.
func (b *Blocks) Notices() []report.Notice {
	if b.queue != nil {
		return b.group.notices
	}
	return b.source.Notices()
}

// Close ends the life of the current block.
func (b *Blocks) Close() {
	if b.queue != nil {
		b.queue.Stop()
	}
	if memory := b.current.Memory; memory != nil {
		b.current.Memory = nil
		memory.Release()
	}
}
