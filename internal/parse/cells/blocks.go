package cells

import "sync"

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
	current *Block
	started bool

	// With reading ahead, a goroutine owns the source.
	ahead      bool
	group      group
	used       int // of the group's blocks
	full, free chan group
	stop       func()
}

type group struct {
	blocks  []Block
	notices []string // up to its end
	err     error    // after its blocks
}

// NewBlocks reads the sample. With ahead, later blocks are read while the caller converts.
func NewBlocks(source Source, ahead bool) (*Blocks, error) {
	b := &Blocks{source: source, ahead: ahead, current: new(Block)}
	return b, source.Read(b.current)
}

// Sample is the first block. Next returns it too.
func (b *Blocks) Sample() *Block { return b.current }

// Next returns the next block. It is not called after an error or the last block.
func (b *Blocks) Next() (*Block, error) {
	switch {
	case !b.started:
		if b.started = true; b.ahead && !b.current.Last {
			b.readAhead()
		}
		return b.current, nil
	case b.full == nil:
		return b.current, b.source.Read(b.current)
	}
	for b.used == len(b.group.blocks) {
		if b.group.err != nil {
			return nil, b.group.err
		}
		b.free <- b.group
		b.group, b.used = <-b.full, 0
	}
	b.used++
	return &b.group.blocks[b.used-1], nil
}

func (b *Blocks) readAhead() {
	b.group.notices = b.source.Notices()
	b.full, b.free = make(chan group, groupsAhead), make(chan group, groupsAhead)
	for range groupsAhead - 1 {
		b.free <- group{}
	}
	stopped := make(chan struct{})
	b.stop = sync.OnceFunc(func() { close(stopped) })
	go func() {
		for done := false; !done; {
			select {
			case <-stopped:
				return
			case g := <-b.free:
				done = g.fill(b.source)
				b.full <- g
			}
		}
	}()
}

func (g *group) fill(source Source) (done bool) {
	if g.blocks == nil {
		g.blocks = make([]Block, groupBlocks)
	}
	count := 0
	for cellCount := 0; count < groupBlocks && cellCount < groupCells && !done; count++ {
		block := &g.blocks[:groupBlocks][count]
		if g.err = source.Read(block); g.err != nil {
			done = true
			break
		}
		// A long record counts as many cells, so that only a few such blocks are ever held.
		if cellCount, done = cellCount+block.Rows*len(block.Columns), block.Last; len(block.Columns) > 0 {
			cellCount += len(block.Columns[0].Data) / 8
		}
	}
	g.blocks, g.notices = g.blocks[:count], source.Notices()
	return done
}

// Notices are the source's, up to the current block or a little further.
func (b *Blocks) Notices() []string {
	if b.full != nil {
		return b.group.notices
	}
	return b.source.Notices()
}

// Close ends the life of the current block.
func (b *Blocks) Close() {
	if b.stop != nil {
		b.stop()
	}
	if memory := b.current.Memory; memory != nil {
		b.current.Memory = nil
		memory.Release()
	}
}
