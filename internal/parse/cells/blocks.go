package cells

import "sync"

// blocksAhead lets one side run on while the other is briefly held up.
const blocksAhead = 6

// Blocks reads a Source, from its sample on. A block is valid until the next is asked for.
type Blocks struct {
	source  Source
	current filled
	started bool

	// With reading ahead, a goroutine owns the source.
	ahead      bool
	full, free chan filled
	stop       func()
}

type filled struct {
	*Block
	notices []string
	err     error
}

// NewBlocks reads the sample. With ahead, later blocks are read while the caller converts.
func NewBlocks(source Source, ahead bool) (*Blocks, error) {
	b := &Blocks{source: source, ahead: ahead, current: filled{Block: new(Block)}}
	b.current.read(source)
	return b, b.current.err
}

func (f *filled) read(source Source) { f.err = source.Read(f.Block) }

// Sample is the first block. Next returns it too.
func (b *Blocks) Sample() *Block { return b.current.Block }

// Next returns the next block. It is not called after an error or the last block.
func (b *Blocks) Next() (*Block, error) {
	switch {
	case !b.started:
		if b.started = true; b.ahead && !b.current.Last {
			b.readAhead()
		}
	case b.full == nil:
		b.current.read(b.source)
	default:
		b.free <- b.current
		b.current = <-b.full
	}
	return b.current.Block, b.current.err
}

func (b *Blocks) readAhead() {
	b.current.notices = b.source.Notices()
	b.full, b.free = make(chan filled, blocksAhead+1), make(chan filled, blocksAhead+1)
	for range blocksAhead {
		b.free <- filled{Block: new(Block)}
	}
	stopped := make(chan struct{})
	b.stop = sync.OnceFunc(func() { close(stopped) })
	go func() {
		for done := false; !done; {
			select {
			case <-stopped:
				return
			case next := <-b.free:
				next.read(b.source)
				next.notices, done = b.source.Notices(), next.err != nil || next.Last
				b.full <- next
			}
		}
	}()
}

// Notices are the source's, up to the current block.
func (b *Blocks) Notices() []string {
	if b.full != nil {
		return b.current.notices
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
